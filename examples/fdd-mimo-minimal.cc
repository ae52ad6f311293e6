// SPDX-License-Identifier: GPL-2.0-only

// A 64-antenna base station sends UDP to 15 walking users.

#include "ns3/applications-module.h"
#include "ns3/core-module.h"
#include "ns3/fdd-cell-helper.h"
#include "ns3/fdd-stats-helper.h"
#include "ns3/internet-module.h"
#include "ns3/mobility-module.h"

using namespace ns3;

int
main(int argc, char* argv[])
{
    CommandLine(__FILE__).Parse(argc, argv);

    NodeContainer baseStation(1);
    NodeContainer users(15);
    MobilityHelper mobility;
    mobility.Install(baseStation);
    mobility.SetPositionAllocator("ns3::UniformDiscPositionAllocator",
                                  "X",
                                  DoubleValue(200),
                                  "rho",
                                  DoubleValue(150));
    mobility.SetMobilityModel("ns3::RandomWalk2dMobilityModel",
                              "Speed",
                              StringValue("ns3::ConstantRandomVariable[Constant=1]"),
                              "Bounds",
                              RectangleValue({0, 400, -200, 200}));
    mobility.Install(users);

    fddmimo::CellHelper cell;
    cell.SetFeedback("ns3::fddmimo::PredictiveFeedback", "Bits", UintegerValue(10));
    cell.SetReportAttribute("Delay", TimeValue(MilliSeconds(5)));
    NetDeviceContainer devices = cell.Install(baseStation.Get(0), users);

    InternetStackHelper().InstallAll();
    Ipv4InterfaceContainer interfaces =
        Ipv4AddressHelper("10.1.0.0", "255.255.0.0").Assign(devices);

    UdpServerHelper(9).Install(users);
    for (uint32_t i = 1; i < interfaces.GetN(); ++i)
    {
        UdpClientHelper client(interfaces.GetAddress(i), 9);
        client.SetAttribute("MaxPackets", UintegerValue(0));
        client.SetAttribute("PacketSize", UintegerValue(1250));
        client.SetAttribute("Interval", TimeValue(MilliSeconds(2)));
        client.Install(baseStation);
    }

    auto stats = fddmimo::StatsHelper().Install(devices);
    Simulator::Stop(Seconds(2));
    Simulator::Run();
    stats->Print(std::cout);
    Simulator::Destroy();
    return 0;
}
