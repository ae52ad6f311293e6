// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-network-fixtures.h"

#include "ns3/fdd-addressing.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-phy.h"
#include "ns3/fdd-units.h"
#include "ns3/fdd-user-scheduler.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/pointer.h"
#include "ns3/uinteger.h"

#include <format>
#include <set>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-uplink-grant");

/// Schedules only user 0, without checking its state.
class FirstUserScheduler : public UserScheduler
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("ns3::fddmimo::test::FirstUserScheduler")
                                .SetParent<UserScheduler>()
                                .AddConstructor<FirstUserScheduler>();
        return tid;
    }

    void Schedule(const SchedulingProblem& /*problem*/,
                  std::vector<uint32_t>& scheduledUsers) override
    {
        scheduledUsers = {0};
    }
};

/// @return A helper for a cell of 8 antennas whose users report no precoders.
CellHelper
CreateHelper()
{
    CellHelper helper;
    helper.SetBaseStationAttribute("Antennas", UintegerValue(8));
    helper.SetFeedback("ns3::fddmimo::NoFeedback");
    return helper;
}

/**
 * @return Users that move at 1 m/s, at distances from 60 m in steps of `stepM`, and at azimuths 0.3
 *     rad apart.
 */
NodeContainer
CreateUsers(uint32_t userCount, double stepM)
{
    NodeContainer users;
    for (uint32_t k = 0; k < userCount; ++k)
    {
        const Complex position = std::polar(60 + stepM * k, 0.3 * k - 0.9);
        users.Add(MakeNode({position.real(), position.imag(), 1.5}, {0, 1, 0}));
    }
    return users;
}

/// @return The devices of a cell with uplink UDP traffic of `loadMbps`, or with a full buffer.
NetDeviceContainer
InstallUplinkCell(const CellHelper& helper,
                  const NodeContainer& users,
                  std::optional<double> loadMbps = {})
{
    const Ptr<Node> site = MakeNode({0, 0, 25});
    const NetDeviceContainer devices = helper.Install(site, users);
    InternetStackHelper().Install(NodeContainer(site, users));
    InstallTraffic({.loadMbps = loadMbps, .direction = TrafficDirection::UPLINK},
                   devices,
                   AddressCell(devices, 0),
                   site);
    return devices;
}

/// The uplink frequency ranges of one slot, keyed by transmitting radio.
using SlotRanges = std::map<RadioId, std::vector<BandPart>>;

/**
 * @return The frequency ranges of each slot in which a cell's uplink carries data during
 *     `duration`.
 */
std::map<Time, SlotRanges>
RecordRanges(const NetDeviceContainer& devices, Time duration)
{
    std::map<Time, SlotRanges> rangesBySlot;
    ConnectTrace<const Transmission&>(
        GetBaseStation(devices)->GetMedium(),
        "UplinkTransmission",
        [&](const Transmission& transmission) {
            for (const Transmission::Allocation& allocation : transmission.allocations)
            {
                // CQI reports occupy less than 2% of the band, and a transport block occupies at
                // least 3%.
                if (allocation.part.GetWidth() > 0.025)
                {
                    rangesBySlot[Simulator::Now()][transmission.radio].push_back(allocation.part);
                }
            }
        });
    RunFor(duration);
    Simulator::Destroy();
    return rangesBySlot;
}

FDD_TEST(PuschPowerFollowsPathLossFromRsrp)
{
    CellHelper helper = CreateHelper();
    helper.SetFading("ns3::fddmimo::ThreeGppFading");
    helper.SetUserAttribute("TxPower", DoubleValue(80));
    NodeContainer users;
    users.Add(MakeNode({120, 0, 1.5}));
    users.Add(MakeNode({-120, 0, 1.5}));
    const NetDeviceContainer devices = InstallUplinkCell(helper, users);
    Medium* medium = PeekPointer(GetBaseStation(devices)->GetMedium());
    std::map<RadioId, double> antennaGainsDb;
    ConnectTrace<const Transmission&>(
        medium,
        "UplinkTransmission",
        [&](const Transmission& transmission) {
            LinkTable& links = medium->GetLinks();
            const Transmission::Stream& stream = transmission.allocations[0].streams[0];
            const double couplingDb =
                ToDb(links.GetCouplingGain(links.GetRadioState(stream.receiver).radio,
                                           links.GetRadioState(transmission.radio).radio));
            ExpectNear(30 + ToDb(stream.power / 106),
                       -86 - 0.9 * couplingDb,
                       1e-6,
                       "transmit power per resource block in dBm");
            antennaGainsDb[transmission.radio] =
                couplingDb - ToDb(links.GetLinkGain(stream.receiver, transmission.radio).pathGain);
        });
    RunFor(MilliSeconds(30));
    ExpectTrue(
        antennaGainsDb.size() == 2 &&
            antennaGainsDb.begin()->second > antennaGainsDb.rbegin()->second + 10,
        "the user in the main lobe has 10 dB more antenna gain than the user behind the array");
}

FDD_TEST(SrsFollowsPowerControlUpToMaxPower)
{
    for (const double lossDb : {70, 130})
    {
        const auto lossModel = CreateObject<MatrixPropagationLossModel>();
        lossModel->SetDefaultLoss(lossDb);
        const auto medium = CreateObjectWithAttributes<Medium>("PathLoss", PointerValue(lossModel));
        const auto createRadio =
            [](const Vector& position, uint32_t antennaCount, double powerDbm) {
                return Radio{MakeNode(position)->GetObject<MobilityModel>(),
                             {antennaCount},
                             powerDbm,
                             5};
            };
        Phy baseStation(medium, createRadio({0, 0, 25}, 64, 43), 1);
        const Phy user(medium, createRadio({100, 0, 1.5}, 1, 23), 2);
        PhyLink link = baseStation.CreateLink(user, {});

        // The SRS power follows TS 38.213, clause 7.3.1, for 106 resource blocks of 12 subcarriers.
        const double powerDbm = std::min(23.0, -86 + ToDb(106) + 0.9 * lossDb);
        const double expectedVariance =
            1 / (106 * 12 * FromDb(powerDbm - lossDb - (-174 + 5 + ToDb(20e6))));
        constexpr int PAIR_COUNT = 25;
        double measuredVariance = 0;
        for (int pairIndex = 0; pairIndex < PAIR_COUNT; ++pairIndex)
        {
            ComplexMatrix firstSrs;
            ComplexMatrix secondSrs;
            baseStation.ReceiveSrs(link, 1, firstSrs);
            ExpectNear(baseStation.ReceiveSrs(link, 1, secondSrs) / expectedVariance,
                       1,
                       1e-9,
                       "returned noise variance / expected variance");
            measuredVariance += (firstSrs - secondSrs).cwiseAbs2().mean() / (2 * PAIR_COUNT);
        }
        ExpectNear(measuredVariance / expectedVariance,
                   1,
                   TOLERANCE_SIGMAS / std::sqrt(64 * PAIR_COUNT),
                   "measured noise variance / expected variance");
    }
}

FDD_TEST(PuschStartsK2AfterGrantWithoutIdleSlots)
{
    // K2 equals j of TS 38.214, Table 6.1.2.1.1-4.
    for (const auto& [slotUs, k2] : {std::pair{1000, 1}, {500, 1}, {250, 2}, {125, 3}})
    {
        const Time slotDuration = MicroSeconds(slotUs);
        CellHelper helper = CreateHelper();
        helper.SetMediumAttribute("SlotDuration", TimeValue(slotDuration));
        helper.SetLinkControlAttribute("TargetBler", DoubleValue(0.5));
        helper.SetMediumAttribute("UplinkP0", DoubleValue(-105));
        const NetDeviceContainer devices = InstallUplinkCell(helper, CreateUsers(1, 0));
        std::optional<Time> firstPacketTime;
        std::map<int64_t, BlockRecord> blocks;
        ConnectTrace<Ptr<const Packet>>(devices.Get(1), "MacTx", [&](Ptr<const Packet>) {
            firstPacketTime = firstPacketTime.value_or(Simulator::Now());
        });
        ConnectTrace<const BlockRecord&>(devices.Get(0), "Block", [&](const BlockRecord& block) {
            blocks.emplace(Div(Simulator::Now(), slotDuration), block);
        });
        RunFor(200 * slotDuration);
        Simulator::Destroy();

        // The packet is delayed until the next slot boundary, and then by GrantDelay and one slot
        // of SRS.
        ExpectEqual(blocks.begin()->first,
                    Div(firstPacketTime.value() + slotDuration - TimeStep(1), slotDuration) + 4 +
                        1 + k2,
                    "the slot of the first block");
        int failureCount = 0;
        for (int64_t slotIndex = 30; slotIndex < 180; ++slotIndex)
        {
            ExpectTrue(blocks.contains(slotIndex),
                       std::format("slot {} has a block at K2 = {}", slotIndex, k2));
            if (const BlockRecord& block = blocks[slotIndex];
                !block.decoded && block.transmission == 1)
            {
                ++failureCount;
                ExpectEqual(blocks[slotIndex + 4 + k2].transmission,
                            2,
                            "the transmission after AckDelay + K2");
            }
        }
        ExpectTrue(failureCount > 0, "some blocks are retransmitted");
    }
}

FDD_TEST(PacketAfterGrantWaitsForBufferStatusReport)
{
    // The first packet is granted in slot 16 for slot 17. The BSR in that transport block includes
    // the second packet, which is granted in slot 18 for slot 19.
    const NetDeviceContainer devices =
        CreateHelper().Install(MakeNode({0, 0, 25}), CreateUsers(1, 0));
    for (const int timeUs : {10500, 16500})
    {
        Simulator::Schedule(MicroSeconds(timeUs), [&] {
            devices.Get(1)->Send(Create<Packet>(1400), devices.Get(0)->GetAddress(), 0x88b5);
        });
    }
    std::vector<int64_t> blockSlots;
    ConnectTrace<const BlockRecord&>(devices.Get(0), "Block", [&](const BlockRecord& /*block*/) {
        blockSlots.push_back(Simulator::Now().GetMilliSeconds());
    });
    RunFor(MilliSeconds(30));
    ExpectTrue(blockSlots == std::vector<int64_t>{17, 19}, "blocks in slots 17 and 19");
}

FDD_TEST(EveryPuschIsContiguous)
{
    for (const std::optional<double> loadMbps : {std::optional<double>(), std::optional(30.0)})
    {
        CellHelper helper = CreateHelper();
        helper.SetFading("ns3::fddmimo::ThreeGppFading");
        const NodeContainer users = CreateUsers(10, 40);
        const std::array relays{MakeNode({250, 50, 10}), MakeNode({100, 250, 10})};
        for (uint32_t k = 6; k < 10; ++k)
        {
            helper.AddRelay(relays.at(k % 2), users.Get(k));
        }
        size_t boundaryCount = 0;
        for (auto& [time, rangesByRadio] :
             RecordRanges(InstallUplinkCell(helper, users, loadMbps), MilliSeconds(80)))
        {
            for (auto& [radio, ranges] : rangesByRadio)
            {
                std::ranges::sort(ranges, {}, &BandPart::begin);
                for (size_t k = 1; k < ranges.size(); ++k, ++boundaryCount)
                {
                    ExpectNear(ranges[k].begin,
                               ranges[k - 1].end,
                               1e-12,
                               "the gap in a radio's allocation");
                }
            }
        }
        ExpectTrue(boundaryCount > 50, "allocations span several sets of users");
    }
}

FDD_TEST(SchedulerSetsUplinkUsersPerResourceBlock)
{
    const auto countMaxUsers = [](const std::string& type, const auto&... attributes) {
        CellHelper helper = CreateHelper();
        helper.SetScheduler("ns3::fddmimo::" + type, attributes...);
        std::set<RadioId> scheduledRadios;
        int64_t maxUserCount = 0;
        for (const auto& [time, rangesByRadio] :
             RecordRanges(InstallUplinkCell(helper, CreateUsers(6, 5)), MilliSeconds(40)))
        {
            int64_t userCount = 0;
            for (const auto& [radio, ranges] : rangesByRadio)
            {
                scheduledRadios.insert(radio);
                userCount += ranges[0].begin == 0 ? 1 : 0;
            }
            maxUserCount = std::max(maxUserCount, userCount);
        }
        return scheduledRadios.size() == 6 ? maxUserCount : -1;
    };
    ExpectEqual(countMaxUsers("RoundRobinScheduler"), 1, "round robin");
    ExpectEqual(countMaxUsers("RoundRobinScheduler", "UsersPerGroup", UintegerValue(3)),
                3,
                "UsersPerGroup = 3");
    ExpectEqual(countMaxUsers("ProportionalFairScheduler", "Streams", UintegerValue(2)),
                2,
                "Streams = 2");
    ExpectEqual(countMaxUsers("AllUsersScheduler"), 6, "all users");
}

FDD_TEST(ContiguousGrantsRemainFrequencySelective)
{
    // Each user has enough data for the entire band, but on a frequency-selective channel the
    // scheduler divides the band among several users.
    CellHelper helper = CreateHelper();
    helper.SetFading("ns3::fddmimo::ThreeGppFading");
    helper.SetMediumAttribute("UplinkP0", DoubleValue(-105));
    helper.SetScheduler("ns3::fddmimo::ProportionalFairScheduler", "Streams", UintegerValue(1));
    RunningMean userCount;
    for (const auto& [time, rangesByRadio] :
         RecordRanges(InstallUplinkCell(helper, CreateUsers(6, 5)), MilliSeconds(100)))
    {
        userCount.Add(static_cast<double>(rangesByRadio.size()));
    }
    ExpectWithin(userCount.GetEstimate().mean, 2, 6, "mean user count per slot");
}

FDD_TEST(CustomSchedulerControlsDirectAndRelayedUplinks)
{
    for (const bool isRelayed : {false, true})
    {
        CellHelper helper = CreateHelper();
        helper.SetScheduler(FirstUserScheduler::GetTypeId().GetName());
        const NodeContainer users = CreateUsers(3, 20);
        const Ptr<Node> relay = MakeNode({50, 0, 10});
        for (uint32_t k = 0; isRelayed && k < 2; ++k)
        {
            helper.AddRelay(relay, users.Get(k));
        }
        const NetDeviceContainer devices = InstallUplinkCell(helper, users);
        std::array<int, 3> blockCounts{};
        ConnectTrace<const BlockRecord&>(devices.Get(0), "Block", [&](const BlockRecord& block) {
            ++blockCounts.at(block.user);
        });
        RunFor(MilliSeconds(40));
        Simulator::Destroy();
        ExpectTrue(blockCounts[0] > 25 && blockCounts[1] == 0 && blockCounts[2] == 0,
                   "only user 0 transmits");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
