// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-radio-owner.h"

#include "ns3/double.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-phy.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

RadioOwner::RadioOwner() = default;
RadioOwner::~RadioOwner() = default;

TypeId
RadioOwner::AddRadioAttributes(TypeId type, const Defaults& defaults)
{
    return type
        .AddAttribute("Antennas",
                      "Number of antennas.",
                      UintegerValue(defaults.antennaCount),
                      Fixed(MakeUintegerAccessor(&RadioOwner::m_antennaCount)),
                      MakeUintegerChecker<uint32_t>(1, defaults.maxAntennaCount))
        .AddAttribute("TxPower",
                      "Total transmit power on each band, in dBm.",
                      DoubleValue(defaults.txPowerDbm),
                      Live(MakeDoubleAccessor(&RadioOwner::m_txPowerDbm)),
                      MakeDoubleChecker<double>(-100, 100))
        .AddAttribute("NoiseFigure",
                      "Noise figure of the receiver, in dB.",
                      DoubleValue(defaults.noiseFigureDb),
                      Live(MakeDoubleAccessor(&RadioOwner::m_noiseFigureDb)),
                      MakeDoubleChecker<double>(0, 100))
        .AddAttribute("Evm",
                      "Error vector magnitude of the transmitter, as a fraction of the amplitude: "
                      "0.035 for 3.5%.",
                      DoubleValue(0),
                      Live(MakeDoubleAccessor(&RadioOwner::m_evm)),
                      MakeDoubleChecker<double>(0, 1))
        .AddAttribute("PhaseDrift",
                      "Standard deviation of the oscillator's random-walk phase drift after 1 ms, "
                      "in degrees.",
                      DoubleValue(0),
                      Live(MakeDoubleAccessor(&RadioOwner::m_phaseDrift)),
                      MakeDoubleChecker<double>(0, 360));
}

Ptr<MobilityModel>
GetRequiredMobility(const Node& node)
{
    const auto mobility = node.GetObject<MobilityModel>();
    Require(mobility != nullptr, "node ", node.GetId(), " has no MobilityModel, but needs one");
    return mobility;
}

Radio
RadioOwner::GetRadioConfig(const Node& node) const
{
    return {GetRequiredMobility(node),
            {m_antennaCount, m_antennaSpacing, Radians(m_bearing)},
            m_txPowerDbm,
            m_noiseFigureDb,
            m_evm,
            Radians(m_phaseDrift)};
}

Phy&
RadioOwner::CreatePhy(const Node& node, Ptr<Medium> medium, uint64_t seed)
{
    m_ownerNode = &node;
    return *m_phys.emplace_back(std::make_unique<Phy>(medium, GetRadioConfig(node), seed));
}

void
RadioOwner::OnAttributeChanged()
{
    for (const auto& phy : m_phys)
    {
        phy->UpdateRadioConfig(GetRadioConfig(*m_ownerNode));
    }
}

void
RadioOwner::DestroyPhys()
{
    m_phys.clear();
}

} // namespace ns3::fddmimo
