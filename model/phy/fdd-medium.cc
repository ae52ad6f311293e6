// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-medium.h"

#include "fdd-downlink-receiver.h"
#include "fdd-phase-runner.h"
#include "fdd-repeater.h"
#include "fdd-uplink-receiver.h"

#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/fdd-attributes.h"
#include "ns3/fdd-motion-snapshot.h"
#include "ns3/fdd-one-ring-fading.h"
#include "ns3/fdd-parallel.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/log.h"
#include "ns3/pointer.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

#include <utility>

namespace ns3::fddmimo
{

NS_LOG_COMPONENT_DEFINE("FddMedium");
NS_OBJECT_ENSURE_REGISTERED(Medium);

namespace
{

/// Maximum number of frequency samples in a resource-block group.
constexpr uint32_t MAX_FREQUENCY_SAMPLES_PER_RBG = 16;

/// @return The number of equal PRGs in an RBG of `format` whose width is nearest to `prgSize`.
uint32_t
CountPrgsPerRbg(const SlotFormat& format, uint32_t prgSize)
{
    // NR's widest band has 275 resource blocks.
    const double rbgSize = 1.0 * std::min(format.resourceBlockCount, 275U) / format.rbgCount;
    return std::max(static_cast<uint32_t>(std::lround(rbgSize / prgSize)), 1U);
}

} // namespace

TypeId
Medium::GetTypeId() // NOLINT(readability-function-size): a flat list of attributes
{
    static TypeId tid =
        TypeId("ns3::fddmimo::Medium")
            .SetParent<Object>()
            .SetGroupName("FddMimo")
            .AddConstructor<Medium>()
            .AddAttribute("Frequency",
                          "Downlink carrier frequency, in Hz.",
                          DoubleValue(2e9),
                          Fixed(MakeDoubleAccessor(&Medium::m_frequency)),
                          MakeDoubleChecker<double>(1e6, 1e12))
            .AddAttribute("UplinkFrequency",
                          "Uplink carrier frequency, in Hz; 0 for 90% of Frequency.",
                          DoubleValue(0),
                          Fixed(MakeDoubleAccessor(&Medium::m_uplinkFrequency)),
                          MakeDoubleChecker<double>(0, 1e12))
            .AddAttribute("Bandwidth",
                          "Bandwidth of each band, in Hz. It determines the noise power and the NR "
                          "resource block count.",
                          DoubleValue(20e6),
                          Fixed(MakeDoubleAccessor(&Medium::m_bandwidth)),
                          MakeDoubleChecker<double>(1e5, 2e9))
            .AddAttribute("SlotDuration",
                          "Slot duration. It selects the numerology: 15 kHz subcarrier spacing for "
                          "1 ms, and 30 kHz for 0.5 ms.",
                          TimeValue(MilliSeconds(1)),
                          Fixed(MakeTimeAccessor(&Medium::m_slotDuration)),
                          MakeTimeChecker(MicroSeconds(10), MilliSeconds(100)))
            .AddAttribute("ControlShare",
                          "Fraction of each band's resource elements that control channels occupy.",
                          DoubleValue(2.0 / 14),
                          Fixed(MakeDoubleAccessor(&Medium::m_controlFraction)),
                          MakeDoubleChecker<double>(0, 0.9))
            .AddAttribute("MaxLayers",
                          "Maximum number of layers of a cell on one resource block. NR has 12 "
                          "orthogonal DMRS ports, and 24 from Release 18.",
                          UintegerValue(24),
                          Fixed(MakeUintegerAccessor(&Medium::m_maxLayers)),
                          MakeUintegerChecker<uint32_t>(1, MAX_ANTENNAS))
            .AddAttribute("Layers",
                          "The exact number of downlink layers on every used resource-block group "
                          "of a cell; 0 lets the scheduler choose.",
                          UintegerValue(0),
                          Fixed(MakeUintegerAccessor(&Medium::m_exactLayerCount)),
                          MakeUintegerChecker<uint32_t>(0, MAX_ANTENNAS))
            .AddAttribute(
                "Subbands",
                "Number of CSI report subbands on a frequency-selective channel; 0 for the fading "
                "model's count or, if it has none, NR's count for the bandwidth.",
                UintegerValue(0),
                Fixed(MakeUintegerAccessor(&Medium::m_subbandCount)),
                MakeUintegerChecker<uint32_t>(0, MAX_SUBBANDS))
            .AddAttribute("PrecodersPerSubband",
                          "Number of report subbands per NR CQI subband (R of TS 38.214), used "
                          "when the subband count is derived from the bandwidth.",
                          UintegerValue(2),
                          Fixed(MakeUintegerAccessor(&Medium::m_precodersPerSubband)),
                          MakeUintegerChecker<uint32_t>(1, 2))
            .AddAttribute("PrgSize",
                          "Number of resource blocks in a precoding resource-block group (PRG): 2 "
                          "or 4. A delay-domain feedback scheme gives one precoder per PRG.",
                          UintegerValue(4),
                          Fixed(MakeUintegerAccessor(&Medium::m_prgSize)),
                          MakeUintegerChecker<uint32_t>(2, 4))
            .AddAttribute("DmrsPorts",
                          "Number of DMRS ports per OFDM symbol. NR's DMRS type 2 has 6, and 12 "
                          "from Release 18.",
                          UintegerValue(12),
                          Fixed(MakeUintegerAccessor(&Medium::m_dmrsPortCount)),
                          MakeUintegerChecker<uint32_t>(1, MAX_ANTENNAS))
            .AddAttribute("FrequencySamples",
                          "Number of channel frequency samples per resource-block group; 0 for one "
                          "per 500 kHz, rounded up to a multiple of its PRG count.",
                          UintegerValue(0),
                          Fixed(MakeUintegerAccessor(&Medium::m_frequencySamplesPerRbg)),
                          MakeUintegerChecker<uint32_t>(0, MAX_FREQUENCY_SAMPLES_PER_RBG))
            .AddAttribute("UplinkP0",
                          "P0 of uplink power control: a user's power per resource block at 0 dB "
                          "path loss, in dBm.",
                          DoubleValue(-86),
                          MakeDoubleAccessor(&Medium::m_uplinkP0),
                          MakeDoubleChecker<double>(-202, 100))
            .AddAttribute("UplinkAlpha",
                          "Alpha of uplink power control: the fraction of the path loss in dB that "
                          "a user compensates.",
                          DoubleValue(0.9),
                          MakeDoubleAccessor(&Medium::m_uplinkAlpha),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("Threads",
                          "Number of threads that process the cells and receivers of each slot; 0 "
                          "for one per core. Results do not depend on it.",
                          UintegerValue(1),
                          MakeUintegerAccessor(&Medium::m_threadCount),
                          MakeUintegerChecker<uint32_t>(0, 1024))
            .AddAttribute("PathLossSlots",
                          "Interval between path loss evaluations, in slots.",
                          UintegerValue(10),
                          MakeUintegerAccessor(&Medium::m_pathLossSlots),
                          MakeUintegerChecker<uint32_t>(1, 1000000))
            .AddAttribute("FaintShare",
                          "Fraction of a receiver's mean interference plus noise up to which its "
                          "weakest interferers are modelled by their mean power, without fading. "
                          "The four strongest always have fading; with 0, all have.",
                          DoubleValue(0.05),
                          MakeDoubleAccessor(&Medium::m_weakInterferenceFraction),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute(
                "ProbeSymbols",
                "Number of probe symbols per stream and slot on which symbol errors are counted.",
                UintegerValue(8),
                MakeUintegerAccessor(&Medium::m_probeSymbolCount),
                MakeUintegerChecker<uint32_t>(0, 100000))
            .AddAttribute("ProbeModulation",
                          "Modulation of the probe symbols.",
                          EnumValue(Modulation::QPSK),
                          MakeEnumAccessor<Modulation>(&Medium::m_probeModulation),
                          MakeEnumChecker(Modulation::QPSK,
                                          "qpsk",
                                          Modulation::QAM16,
                                          "16qam",
                                          Modulation::QAM64,
                                          "64qam",
                                          Modulation::QAM256,
                                          "256qam"))
            .AddAttribute(
                "ReferenceSymbols",
                "Number of samples per DMRS OFDM symbol from which a receiver estimates its "
                "combiner (48 for 4 resource blocks); 0 for the true channel and interference.",
                UintegerValue(48),
                MakeUintegerAccessor(&Medium::m_referenceSymbolCount),
                MakeUintegerChecker<uint32_t>(0, 1000000))
            .AddAttribute("Fading",
                          "The fading model; OneRingFading unless set.",
                          PointerValue(),
                          Fixed(MakePointerAccessor(&Medium::m_fading)),
                          MakePointerChecker<FadingModel>())
            .AddAttribute("PathLoss",
                          "The path loss model; that of the fading model unless set.",
                          PointerValue(),
                          Fixed(MakePointerAccessor(&Medium::m_pathLoss)),
                          MakePointerChecker<PropagationLossModel>())
            .AddTraceSource("Transmission",
                            "The beams and powers of one radio's downlink in one slot.",
                            MakeTraceSourceAccessor(&Medium::m_downlinkTrace),
                            "ns3::fddmimo::Medium::TransmissionCallback")
            .AddTraceSource("UplinkTransmission",
                            "The resources and power of one block or report on the uplink.",
                            MakeTraceSourceAccessor(&Medium::m_uplinkTrace),
                            "ns3::fddmimo::Medium::TransmissionCallback");
    return tid;
}

Medium::Medium()
    : m_phaseRunner(std::make_unique<PhaseRunner>())
{
}

Medium::~Medium() = default;

int64_t
Medium::AssignStreams(int64_t stream)
{
    m_fadingSeeds.AssignStreams(stream);
    m_probeSeeds.AssignStreams(stream + 1);
    return 2 + (m_pathLoss && !m_links ? m_pathLoss->AssignStreams(stream + 2) : 0);
}

void
Medium::SetWrapAround(const WrapAround& shifts)
{
    Require(!m_links, "a Medium's wrap-around must be set before anything is installed on it");
    m_wrapAround = shifts;
}

void
Medium::RegisterNode(const Node& node)
{
    m_mpiRank = m_mpiRank.value_or(node.GetSystemId());
    Require(m_mpiRank == node.GetSystemId(),
            "node ",
            node.GetId(),
            " is on MPI rank ",
            node.GetSystemId(),
            ", but its medium is on rank ",
            *m_mpiRank,
            "; only point-to-point links can cross ranks");
}

void
Medium::Start()
{
    if (m_links)
    {
        return;
    }
    m_fading = m_fading ? m_fading : Ptr<FadingModel>(CreateObject<OneRingFading>());
    m_format = GetFormat();

    m_links = std::make_unique<LinkTable>(
        LinkTable::Settings{{m_frequency, GetFrequency(Direction::UPLINK)},
                            m_bandwidth,
                            m_fading,
                            m_pathLoss,
                            m_wrapAround,
                            m_fadingSeeds.Next(),
                            m_format.rbgCount,
                            CountSamplesPerRbg(m_format),
                            m_format.prgCount});
    m_downlinkReceiver = std::make_unique<DownlinkReceiver>(*m_links,
                                                            m_bands[0],
                                                            m_repeaters,
                                                            m_format,
                                                            m_probeSeeds.Next());

    // RunSlot() updates the links before this phase, even if the phase has no listener.
    m_listeners.try_emplace(SlotPhase::SIGNAL);
    m_fading->Initialize();
    Initialize();

    // A destroy event owns the medium. A slot event would leak its reference if an exception
    // unwound through it.
    Simulator::ScheduleDestroy([medium = Ptr<Medium>(this)] {});
    Simulator::ScheduleNow(&Medium::RunSlot, this);
}

Ptr<Medium>
Medium::GetReverseMedium()
{
    if (!m_reverseMedium)
    {
        ObjectFactory factory(GetTypeId().GetName());
        for (size_t i = 0; i < GetTypeId().GetAttributeN(); ++i)
        {
            const TypeId::AttributeInformation attribute = GetTypeId().GetAttribute(i);
            const Ptr<AttributeValue> value = attribute.checker->Create();
            GetAttribute(attribute.name, *value);
            factory.Set(attribute.name, *value);
        }
        factory.Set("Frequency",
                    DoubleValue(GetFrequency(Direction::UPLINK)),
                    "UplinkFrequency",
                    DoubleValue(m_frequency));
        m_reverseMedium = factory.Create<Medium>();
    }
    return m_reverseMedium;
}

uint32_t
Medium::CountSubbands() const
{
    const std::optional<uint32_t> modelSubbandCount = m_fading ? m_fading->GetSubbands() : 1;
    const bool isSelective = m_fading && m_fading->IsSelective();
    if (isSelective && !modelSubbandCount)
    {
        return m_subbandCount > 0 ? m_subbandCount
                                  : SlotFormat::Of(m_bandwidth, m_slotDuration, 1)
                                        .CountNrSubbands(m_precodersPerSubband);
    }
    Require(m_subbandCount == 0 || m_subbandCount == modelSubbandCount.value_or(1),
            "Medium::Subbands (subbands) is ",
            m_subbandCount,
            ", but the fading model has ",
            modelSubbandCount.value_or(1),
            isSelective ? " by its own attribute Subbands; set only one of the two"
                        : "; use a frequency-selective channel, such as 3gpp-uma");
    return modelSubbandCount.value_or(1);
}

uint32_t
Medium::CountSamplesPerRbg(const SlotFormat& format) const
{
    constexpr double SAMPLE_SPACING_HZ = 500e3;
    const auto minSampleCount = static_cast<uint32_t>(
        std::clamp<double>(std::ceil(m_bandwidth / format.rbgCount / SAMPLE_SPACING_HZ),
                           2,
                           MAX_FREQUENCY_SAMPLES_PER_RBG));
    const uint32_t prgsPerRbg = CountPrgsPerRbg(format, m_prgSize);
    return m_frequencySamplesPerRbg > 0
               ? m_frequencySamplesPerRbg
               : (minSampleCount + prgsPerRbg - 1) / prgsPerRbg * prgsPerRbg;
}

SlotFormat
Medium::GetFormat() const
{
    if (m_links)
    {
        return m_format;
    }
    SlotFormat format = SlotFormat::Of(m_bandwidth, m_slotDuration, CountSubbands());
    format.usableResourceElements *= 1 - m_controlFraction;
    format.maxLayers = m_maxLayers;
    format.dmrsPortCount = m_dmrsPortCount;
    Require(m_exactLayerCount <= m_maxLayers,
            "Medium::Layers (layers) is ",
            m_exactLayerCount,
            ", but Medium::MaxLayers is ",
            m_maxLayers);
    format.exactLayerCount = m_exactLayerCount;

    // A PRG holds an integer number of frequency samples, between which the channel is flat.
    Require(m_prgSize != 3, "Medium::PrgSize is 3, but must be 2 or 4");
    uint32_t prgsPerRbg = CountPrgsPerRbg(format, m_prgSize);
    while (CountSamplesPerRbg(format) % prgsPerRbg != 0)
    {
        --prgsPerRbg;
    }
    format.prgCount = format.rbgCount * prgsPerRbg;
    return format;
}

double
Medium::GetFrequency(Direction direction) const
{
    if (direction == Direction::DOWNLINK)
    {
        return m_frequency;
    }

    return m_uplinkFrequency > 0 ? m_uplinkFrequency : 0.9 * m_frequency;
}

LinkTable&
Medium::GetLinks() const
{
    Require(m_links != nullptr,
            "Medium::GetLinks() requires a medium that has started; call Start() first");
    return *m_links;
}

void
Medium::AddListener(SlotListener& listener, SlotPhase phase)
{
    m_listeners[phase].push_back(&listener);
}

void
Medium::RemoveListener(SlotListener& listener, SlotPhase phase)
{
    std::erase(m_listeners[phase], &listener);
}

void
Medium::AddTransmission(const Transmission& transmission)
{
    InOrder([this, &transmission] {
        NS_LOG_LOGIC("slot " << m_slot << ": radio " << transmission.radio << " transmits on "
                             << transmission.allocations.size() << " frequency ranges");
        m_bands[std::to_underlying(transmission.direction)].AddTransmission(transmission);
        (transmission.direction == Direction::DOWNLINK ? m_downlinkTrace
                                                       : m_uplinkTrace)(transmission);
    });
}

void
Medium::ReceiveUplink(std::span<const Transmission* const> desiredTransmissions,
                      Random& random,
                      std::vector<LayerReception>& receptions)
{
    if (desiredTransmissions.empty())
    {
        receptions.clear();
        return;
    }
    UplinkReceiver(*m_links, m_bands[1], m_repeaters, m_format)
        .ReceiveTransmissions(desiredTransmissions, m_referenceSymbolCount, random, receptions);
}

double
Medium::GetControlledPower(double pathGain) const
{
    // P0 is defined for one resource block at 15 kHz subcarrier spacing, with 1 ms slots.
    const double resourceBlockCount =
        m_format.resourceElementCount / (12 * 14) / (1e3 * m_slotDuration.GetSeconds());
    return resourceBlockCount * FromDbm(m_uplinkP0 - m_uplinkAlpha * ToDb(pathGain));
}

void
Medium::RunSlot()
{
    for (BandOccupancy& band : m_bands)
    {
        band.BeginSlot(m_format.rbgCount);
    }
    if (const uint32_t threadCount = m_threadCount > 0 ? m_threadCount : ResolveThreadCount(0);
        !m_workers || m_workers->GetThreadCount() != threadCount)
    {
        m_workers = std::make_unique<WorkerPool>(threadCount);
    }

    const bool isParallel = m_workers->GetThreadCount() > 1 && m_fading->IsThreadSafe();
    std::optional<MotionSnapshot> snapshot;
    for (const auto& [phase, listeners] : m_listeners)
    {
        if (phase == SlotPhase::SIGNAL)
        {
            m_links->UpdateLinks(m_slot, m_pathLossSlots, m_weakInterferenceFraction);
            std::ranges::for_each(m_repeaters, &Repeater::UpdateBeams);
            if (isParallel)
            {
                snapshot.emplace();
                for (RadioId radio = 0; radio < m_links->GetRadioCount(); ++radio)
                {
                    snapshot->AddModel(*m_links->GetRadioState(radio).radio.mobility);
                }
            }
        }
        else if (phase == SlotPhase::SCHEDULE && isParallel)
        {
            for (const Repeater* repeater : m_repeaters)
            {
                repeater->EvaluateUplinkChannels(m_bands[1]);
            }
        }
        else if (phase == SlotPhase::RECEIVE)
        {
            m_downlinkReceiver->RunSlot(
                {m_probeModulation, m_probeSymbolCount, m_referenceSymbolCount, isParallel},
                *m_workers);
        }
        if (isParallel && phase != SlotPhase::ADMIT && phase != SlotPhase::DELIVER)
        {
            m_phaseRunner->RunPhase(listeners, phase, m_slot, *m_workers);
            continue;
        }
        for (SlotListener* listener : listeners)
        {
            listener->RunPhase(phase, m_slot);
        }
    }
    ++m_slot;
    Simulator::Schedule(m_slotDuration, &Medium::RunSlot, this);
}

} // namespace ns3::fddmimo
