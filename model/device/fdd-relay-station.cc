// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-relay-station.h"

#include "fdd-cell-components.h"

#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/fdd-hop-beamformer.h"
#include "ns3/fdd-identity-precoder.h"
#include "ns3/fdd-repeater.h"
#include "ns3/fdd-stacks.h"
#include "ns3/fdd-units.h"
#include "ns3/pointer.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(RelayStation);

TypeId
RelayStation::GetTypeId()
{
    static TypeId tid =
        AddRadioAttributes(TypeId("ns3::fddmimo::RelayStation").SetParent<Object>(),
                           {4, MAX_RELAY_ANTENNAS, 30, 9})
            .SetGroupName("FddMimo")
            .AddConstructor<RelayStation>()
            .AddAttribute(
                "Gain",
                "Gain control: variable meets TxPower in every slot, and fixed meets it on "
                "average, "
                "based on the measured mean input power.",
                EnumValue(RelayGain::VARIABLE),
                Fixed(MakeEnumAccessor<RelayGain>(&RelayStation::m_gainMode)),
                MakeEnumChecker(RelayGain::VARIABLE, "variable", RelayGain::FIXED, "fixed"))
            .AddAttribute("Mode",
                          "Forwarding mode: af (amplify and forward) or df (decode and forward), "
                          "in the next slot, or repeater, which amplifies in the same slot. A "
                          "relay link also supports direct (no relay) and best (the "
                          "better of af and direct for each block).",
                          EnumValue(RelayMode::AMPLIFY),
                          Fixed(MakeEnumAccessor<RelayMode>(&RelayStation::m_mode)),
                          MakeEnumChecker(RelayMode::AMPLIFY,
                                          "af",
                                          RelayMode::DECODE,
                                          "df",
                                          RelayMode::DIRECT,
                                          "direct",
                                          RelayMode::BEST,
                                          "best",
                                          RelayMode::REPEAT,
                                          "repeater"))
            .AddAttribute("Bearing",
                          "Direction of the array that faces the users, anticlockwise from the x "
                          "axis, in degrees.",
                          DoubleValue(0),
                          Live(MakeDoubleAccessor(&RelayStation::m_bearing)),
                          MakeDoubleChecker<double>(-360, 360))
            .AddAttribute("MaxGain",
                          "Maximum gain of a repeater, in dB. TxPower limits its output power.",
                          DoubleValue(90),
                          Fixed(MakeDoubleAccessor(&RelayStation::m_maxGainDb)),
                          MakeDoubleChecker<double>(0, 200))
            .AddAttribute("Isolation",
                          "Attenuation from a repeater's output to its input, in dB. The gain "
                          "stays at least 10 dB below it, and the echo is modelled as noise.",
                          DoubleValue(115),
                          Fixed(MakeDoubleAccessor(&RelayStation::m_isolationDb)),
                          MakeDoubleChecker<double>(10, 400))
            .AddAttribute("Feedback",
                          "The feedback scheme of the hops from a half-duplex relay to its users; "
                          "that of the first hop unless set.",
                          PointerValue(),
                          Fixed(MakePointerAccessor(&RelayStation::m_feedback)),
                          MakePointerChecker<FeedbackScheme>())
            .AddTraceSource(
                "Repeat",
                "A repeater is active in a downlink slot; gives its gain, output power and beams.",
                MakeTraceSourceAccessor(&RelayStation::m_repeatTrace),
                "ns3::fddmimo::RelayStation::RepeatCallback");
    return tid;
}

RelayStation::RelayStation() = default;
RelayStation::~RelayStation() = default;

RelayStack
RelayStation::StartStack(const CellComponents& components, uint64_t seed)
{
    Random seeds(seed);
    Phy& phy = CreatePhy(*m_node, components.medium, seeds.Bits());
    RelayStack stack{phy, m_mode, seeds};
    if (m_mode == RelayMode::REPEAT)
    {
        Require(!m_feedback,
                "a repeater has no feedback of its own, so RelayStation::Feedback cannot be set");
        constexpr double STABILITY_MARGIN_DB = 10;
        const Repeater::Limits limits{
            FromDb(std::min(m_maxGainDb, m_isolationDb - STABILITY_MARGIN_DB)),
            FromDb(m_isolationDb)};
        stack.repeater = m_repeaters
                             .emplace_back(std::make_unique<Repeater>(components.medium,
                                                                      phy.GetId(),
                                                                      limits,
                                                                      m_repeatTrace))
                             .get();
    }
    else if (m_mode != RelayMode::DIRECT)
    {
        stack.mac = m_macs.emplace_back(CreateMac(phy, components, ~seed)).get();
    }
    Initialize();
    return stack;
}

std::unique_ptr<RelayMac>
RelayStation::CreateMac(Phy& phy, CellComponents components, uint64_t seed)
{
    components.feedback =
        m_feedback ? DynamicCast<FeedbackScheme>(m_feedback) : components.feedback;
    components.feedback->Initialize();
    const auto makeBeamformer = [&](CsiCollector& collector) -> std::unique_ptr<Beamformer> {
        if (!components.hasUplink)
        {
            return std::make_unique<HopBeamformer>(collector,
                                                   components,

                                                   components.refreshPeriod,
                                                   DeriveSeed(seed, 1));
        }
        components.outerPrecoder = CreateObject<IdentityPrecoder>();
        return std::make_unique<JsdmBeamformer>(
            collector,
            JsdmBeamformer::Settings{components,
                                     components,
                                     {},
                                     phy.GetLayout(),
                                     phy.GetFormat().resourceBlockCount,
                                     components.refreshPeriod,
                                     m_designTrace},
            DeriveSeed(seed, 1));
    };
    return std::make_unique<RelayMac>(phy,
                                      ForwardingSettings{m_mode, m_gainMode},
                                      components,
                                      makeBeamformer,
                                      DeriveSeed(seed, 0));
}

void
RelayStation::DoDispose()
{
    m_macs.clear();
    m_repeaters.clear();
    m_feedback = nullptr;
    DestroyPhys();
    m_node = nullptr;
    Object::DoDispose();
}

} // namespace ns3::fddmimo
