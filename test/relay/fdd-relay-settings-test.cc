// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-network-fixtures.h"

#include "ns3/fdd-addressing.h"
#include "ns3/fdd-mcs.h"
#include "ns3/fdd-units.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/pointer.h"
#include "ns3/propagation-loss-model.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-relay-settings");

/// @return The devices of a single-antenna cell whose user has only a path through a repeater, with
/// an SNR above 60 dB on both hops and in both directions.
NetDeviceContainer
InstallRepeaterCell(const std::string& attribute, double value)
{
    const Ptr<Node> site = MakeNode({0, 0, 25});
    const Ptr<Node> relay = MakeNode({500, 0, 10});
    const Ptr<Node> user = MakeNode({600, 0, 1.5});
    const auto lossModel = CreateObject<MatrixPropagationLossModel>();
    lossModel->SetDefaultLoss(400);
    lossModel->SetLoss(site->GetObject<MobilityModel>(), relay->GetObject<MobilityModel>(), 40);
    lossModel->SetLoss(relay->GetObject<MobilityModel>(), user->GetObject<MobilityModel>(), 40);
    CellHelper helper;
    helper.SetMediumAttribute("PathLoss", PointerValue(lossModel));
    helper.SetMediumAttribute("UplinkP0", DoubleValue(0));
    helper.SetBaseStationAttribute("Antennas", UintegerValue(1));
    helper.SetRelayAttribute("Antennas", UintegerValue(1));
    helper.SetRelayAttribute("Mode", StringValue("repeater"));
    helper.SetRelayAttribute("Isolation", DoubleValue(400));
    helper.SetRelayAttribute(attribute, DoubleValue(value));
    helper.AddRelay(relay, user);
    const NetDeviceContainer devices = helper.Install(site, user);
    InternetStackHelper().Install(NodeContainer(site, user));
    InstallTraffic({.direction = TrafficDirection::BOTH}, devices, AddressCell(devices, 0), site);
    return devices;
}

FDD_TEST(RepeaterEvmLimitsSinrInBothDirections)
{
    for (const double evm : {0.0, 0.2})
    {
        const NetDeviceContainer devices = InstallRepeaterCell("Evm", evm);
        RunningMean sinrDb;
        RunningMean uplinkEfficiency;
        ConnectTrace<const StreamRecord&>(devices.Get(0), "Sinr", [&](const StreamRecord& record) {
            sinrDb.Add(ToDb(record.reception.terms.GetSinr()));
        });
        ConnectTrace<const BlockRecord&>(devices.Get(0), "Block", [&](const BlockRecord& block) {
            if (block.direction == Direction::UPLINK && block.decoded && block.transmission == 1)
            {
                uplinkEfficiency.Add(ListMcs(McsTable::QAM256)[block.mcs].Efficiency());
            }
        });
        RunFor(MilliSeconds(200));
        Simulator::Destroy();
        const double capacity = std::log2(1 + 1 / (0.2 * 0.2));
        if (evm > 0)
        {
            ExpectNear(sinrDb.GetEstimate().mean,
                       -ToDb(evm * evm),
                       0.01,
                       "the downlink SINR in dB");
            ExpectWithin(uplinkEfficiency.GetEstimate().mean,
                         1,
                         capacity,
                         "uplink bits per resource element");
        }
        else
        {
            ExpectTrue(sinrDb.GetEstimate().mean > 50 &&
                           uplinkEfficiency.GetEstimate().mean > capacity,
                       "SINR and spectral efficiency exceed the EVM limit if Evm is 0");
        }
    }
}

FDD_TEST(RepeaterPhaseDriftIsRejected)
{
    ExpectThrow("RelayStation::PhaseDrift is 5 degrees", [] {
        InstallRepeaterCell("PhaseDrift", 5);
        RunFor(MilliSeconds(2));
    });
}

FDD_TEST(RelayChainIsRejectedInAnyOrder)
{
    const NodeContainer nodes(3);
    using Step = std::function<void(CellHelper&)>;
    const Step addFirstHop = [&](CellHelper& helper) {
        helper.AddRelay(nodes.Get(0), nodes.Get(1));
    };
    const Step addAssignedRelay = [&](CellHelper& helper) {
        helper.AddRelay(nodes.Get(1), nodes.Get(2));
    };
    const Step addUnassignedRelay = [&](CellHelper& helper) { helper.AddRelay(nodes.Get(1)); };
    for (const auto& [applyFirstStep, applySecondStep] : {std::pair{addFirstHop, addAssignedRelay},
                                                          {addAssignedRelay, addFirstHop},
                                                          {addFirstHop, addUnassignedRelay},
                                                          {addUnassignedRelay, addFirstHop}})
    {
        CellHelper helper;
        applyFirstStep(helper);
        ExpectThrow("chains of relays are not supported", [&] { applySecondStep(helper); });
    }
}

FDD_TEST(BearingOfNonRelayIsRejected)
{
    CellHelper helper;
    const Ptr<Node> user = MakeNode({100, 0, 1.5});
    helper.SetRelayBearing(user, 90);
    ExpectThrow("SetRelayBearing()", [&] { helper.Install(MakeNode({0, 0, 25}), user); });
}

} // namespace

} // namespace ns3::fddmimo::test
