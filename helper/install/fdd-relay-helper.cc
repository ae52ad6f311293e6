// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-relay-helper.h"

#include "fdd-defaults.h"

#include "ns3/double.h"
#include "ns3/fdd-cell-components.h"
#include "ns3/fdd-relay-end-net-device.h"
#include "ns3/fdd-require.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

RelayHelper::RelayHelper()
    : m_source("ns3::fddmimo::RelayEndNetDevice"),
      m_relay("ns3::fddmimo::RelayStation"),
      m_destination("ns3::fddmimo::RelayEndNetDevice")
{
    SetUnlessChanged(m_source, "TxPower", DoubleValue(43));
    SetUnlessChanged(m_source, "NoiseFigure", DoubleValue(5));
    if (!GetChangedDefault("ns3::fddmimo::Medium::Fading"))
    {
        SetFading("ns3::fddmimo::ExponentialFading");
    }
}

void
RelayHelper::UsePaperPreset()
{
    SetFeedback("ns3::fddmimo::NeuralFeedback");
    SetStatistics("ns3::fddmimo::IdealStatistics");
    SetUnlessChanged(m_reportSettings, "PilotSymbols", UintegerValue(1));
    SetUnlessChanged(m_medium, "ReferenceSymbols", UintegerValue(0));
}

void
RelayHelper::SetAntennaCount(uint32_t antennaCount)
{
    for (ObjectFactory* factory : {&m_source, &m_relay, &m_destination})
    {
        SetCheckedAttribute(*factory, "Antennas", UintegerValue(antennaCount));
    }
}

void
RelayHelper::SetSourceAttribute(const std::string& name, const AttributeValue& value)
{
    SetCheckedAttribute(m_source, name, value);
}

void
RelayHelper::SetRelayAttribute(const std::string& name, const AttributeValue& value)
{
    SetCheckedAttribute(m_relay, name, value);
}

void
RelayHelper::SetDestinationAttribute(const std::string& name, const AttributeValue& value)
{
    SetCheckedAttribute(m_destination, name, value);
}

NetDeviceContainer
RelayHelper::Install(Ptr<Node> source, Ptr<Node> relay, Ptr<Node> destination) const
{
    Require(source != relay && relay != destination && source != destination,
            "the source, the relay and the destination must be three distinct nodes");
    CellComponents components = CreateComponents();
    components.hasUplink = false;
    const std::array media{components.medium, components.medium->GetReverseMedium()};
    for (const Ptr<Node>& node : {source, relay, destination})
    {
        media[0]->RegisterNode(*node);
    }
    const auto relayStation = m_relay.Create<RelayStation>();
    relayStation->SetNode(relay);
    Require(relayStation->GetMode() != RelayMode::REPEAT ||
                relayStation->GetGainMode() == RelayGain::VARIABLE,
            "RelayStation::Gain is fixed, but must be variable for a repeater");

    // Each direction is modelled as a cell on a separate band, with one relayed user.
    const auto subnet = CreateObject<Subnet>();
    const std::array endpoints{m_source.Create<RelayEndNetDevice>(),
                               m_destination.Create<RelayEndNetDevice>()};
    endpoints[0]->PairWith(endpoints[1]);
    NetDeviceContainer devices;
    for (const size_t endpointIndex : {0, 1})
    {
        components.medium = media[endpointIndex];
        components.scheduler = CreateObject<RoundRobinScheduler>();
        endpoints[endpointIndex]->AttachToNode(endpointIndex == 0 ? source : destination, subnet);
        endpoints[endpointIndex]->SetComponents(components);
        endpoints[endpointIndex]->AddPeerConfig(
            {.overrides = {{}, m_snrDb}, .relay = relayStation});
        endpoints[endpointIndex]->AggregateQueueInterface();
        devices.Add(endpoints[endpointIndex]);
    }

    return devices;
}

} // namespace ns3::fddmimo
