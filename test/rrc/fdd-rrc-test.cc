// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-radio-fixtures.h"
#include "fdd-test.h"

#include "ns3/config.h"
#include "ns3/fdd-hop-beamformer.h"
#include "ns3/fdd-limit-feedback.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-mobility-control.h"
#include "ns3/uinteger.h"

#include <ranges>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-rrc");

constexpr uint16_t FRAME_COUNT = 300;

/// The radio and MAC of a user, and the RLC entities at both of its ends.
struct TestUser
{
    TestUser(Ptr<Medium> medium, double x, const MacComponents& components)
        : radio(MakeRadio(x, 1)),
          phy(medium, radio, 1),
          mac(phy, senders[1], receivers[0], components, 2)
    {
    }

    /// Enqueue FRAME_COUNT frames in each direction, numbered in their protocol field.
    void EnqueueFrames()
    {
        for (uint16_t index = 0; index < 2 * FRAME_COUNT; ++index)
        {
            senders[index % 2].EnqueueFrame(
                {Create<Packet>(1000), {}, {}, static_cast<uint16_t>(index / 2)});
        }
    }

    /// @return The numbers of the frames that have been delivered in `direction` so far.
    const std::vector<uint16_t>& CollectFrames(Direction direction)
    {
        const auto index = std::to_underlying(direction);
        while (const std::optional<RlcFrame> frame = receivers[index].TakeCompletedFrame())
        {
            if (frame->status == RlcFrame::DELIVERED)
            {
                deliveredFrames[index].push_back(frame->frame.protocol);
            }
        }
        return deliveredFrames[index];
    }

    std::array<RlcSender, 2> senders;     ///< Indexed by Direction
    std::array<RlcReceiver, 2> receivers; ///< Indexed by Direction
    std::array<std::vector<uint16_t>, 2> deliveredFrames;
    Radio radio;
    Phy phy;
    UserMac mac;
    bool isAttached{true};
    std::optional<uint32_t> relay; ///< Argument of the latest UserStack::notifyRelay call
};

/// Cells at 0 and 300 m and a relay at 100 m, without devices or IP.
struct TestNetwork : SlotListener
{
    explicit TestNetwork(RelayMode relayMode)
    {
        components.feedback = CreateObject<PerfectFeedback>();
        components.statistics = CreateObject<IdealStatistics>();
        components.reportSettings = CreateObject<ReportSettings>();
        components.errorModel = CreateObject<LdpcErrorModel>();
        components.linkControl =
            CreateObjectWithAttributes<LinkControl>("MaxTransmissions", UintegerValue(64));
        components.linkControl->ComputeThresholds(components.errorModel, 10000);
        const auto makeBeamformer = [this](CsiCollector& collector) {
            return std::make_unique<HopBeamformer>(collector, components, Seconds(1), 1);
        };
        std::vector<CellStack> cells;
        for (const double x : {0, 300})
        {
            Phy& phy = phys.emplace_back(medium, MakeRadio(x, 4), 1);
            BaseStationMac& mac = cellMacs.emplace_back(phy,
                                                        components,
                                                        CreateObject<RoundRobinScheduler>(),
                                                        CreateObject<RoundRobinScheduler>(),
                                                        makeBeamformer,
                                                        2);
            cells.push_back({phy, mac, components, traces.GetReferences(), 1, nullptr});
        }
        rrc.emplace(cells, std::nullopt);
        Phy& relayPhy = phys.emplace_back(medium, MakeRadio(100, 2), 3);
        relayMac.emplace(relayPhy, ForwardingSettings{relayMode}, components, makeBeamformer, 4);
        rrc->AddRelay({relayPhy, relayMode, Random(5), &*relayMac});
    }

    ~TestNetwork() override
    {
        Simulator::Destroy();
    }

    /// Add a user at `x` m, without a path. @return The new user.
    TestUser& AddUser(double x)
    {
        TestUser& user = users.emplace_back(medium, x, components);
        rrc->AddUser({user.phy,
                      user.mac,
                      user.isAttached,
                      {},
                      6,
                      [&user](std::optional<uint32_t> relay) { user.relay = relay; }},
                     user.senders[0],
                     user.receivers[1],
                     {},
                     7);
        return user;
    }

    /// Let a MobilityControl with `settings` select the cell of the only user.
    void StartMobility(Ptr<HandoverSettings> settings)
    {
        mobility.emplace(*rrc,
                         settings,
                         0,
                         ObjectFactory("ns3::fddmimo::A3Handover"),
                         [this](const HandoverRecord& record) {
                             handovers.emplace_back(Simulator::Now(), record);
                         });
        mobility->AddRelay();
        mobility->AddUser({});
        phys[0].AddListener(*this, {SlotPhase::ADMIT});
    }

    void RunPhase(SlotPhase /*phase*/, uint64_t /*slot*/) override
    {
        mobility.value().RunSlot();
    }

    /// @return Whether the base station of `cell` has a data link to `phy`.
    bool HasLink(uint32_t cell, const Phy& phy) const
    {
        return !medium->GetLinks().GetLinkGain(phys[cell].GetId(), phy.GetId()).isInterferenceOnly;
    }

    Ptr<Medium> medium{CreateObject<Medium>()};
    MacComponents components;
    TraceSources traces;
    std::deque<Phy> phys; ///< Radios of both cells, and then of the relay
    std::deque<BaseStationMac> cellMacs;
    std::optional<RelayMac> relayMac;
    std::deque<TestUser> users;
    std::optional<RrcConnectionManager> rrc;
    std::optional<MobilityControl> mobility;
    std::vector<std::pair<Time, HandoverRecord>> handovers;
};

FDD_TEST(FramesSurviveRandomPathChanges)
{
    Random random(1);
    for (const RelayMode mode : {RelayMode::AMPLIFY, RelayMode::DECODE})
    {
        TestNetwork network(mode);
        TestUser& user = network.AddUser(150);
        user.EnqueueFrames();
        for (int timeMs = 0; timeMs < 300;)
        {
            const ServingPath path{static_cast<uint32_t>(random.Below(2)),
                                   random.Below(2) == 0 ? std::optional(0U) : std::nullopt};
            network.rrc.value().ReleaseUser(0);
            network.rrc.value().ConnectUser(0, path);
            ExpectTrue(user.relay == path.relay, "the user is notified of its relay");
            RunUntil(timeMs += 1 + static_cast<int>(random.Below(20)));
        }
        RunUntil(1500);
        for (const Direction direction : {Direction::DOWNLINK, Direction::UPLINK})
        {
            ExpectTrue(std::ranges::equal(user.CollectFrames(direction),
                                          std::views::iota(uint16_t{0}, FRAME_COUNT)),
                       Concatenate("each frame is delivered once and in order; delivered: ",
                                   user.CollectFrames(direction).size()));
        }
    }
}

FDD_TEST(UsersOfRelayShareFirstHopUntilLastIsReleased)
{
    TestNetwork network(RelayMode::DECODE);
    RrcConnectionManager& rrc = network.rrc.value();
    network.AddUser(140);
    TestUser& secondUser = network.AddUser(160);
    rrc.ConnectUser(0, {0, 0});
    const std::weak_ptr firstHop = rrc.GetRelays()[0].firstHop;
    rrc.ConnectUser(1, {0, 0});
    ExpectTrue(rrc.GetRelays()[0].firstHop == firstHop.lock(), "both users share the first hop");
    RunUntil(10);
    ExpectTrue(!network.HasLink(0, secondUser.phy), "a relayed user has no direct link");

    rrc.ReleaseUser(0);
    secondUser.EnqueueFrames();
    RunUntil(50);
    ExpectTrue(!secondUser.CollectFrames(Direction::DOWNLINK).empty(), "the other user is served");
    ExpectTrue(network.HasLink(0, network.phys[2]), "the first hop remains for the other user");
    rrc.ReleaseUser(1);
    ExpectTrue(!network.HasLink(0, network.phys[2]), "the first hop is released");
    ExpectTrue(!secondUser.relay, "a released user has no relay");
}

FDD_TEST(DisconnectedUserDropsItsFramesAndResumesOnReconnection)
{
    for (const ServingPath& path : {ServingPath{0}, ServingPath{0, 0}})
    {
        TestNetwork network(RelayMode::AMPLIFY);
        TestUser& user = network.AddUser(120);
        network.rrc.value().ConnectUser(0, path);
        user.EnqueueFrames();
        network.rrc.value().SetConnected(0, false);
        RunUntil(50);
        network.rrc.value().SetConnected(0, true);
        RunUntil(100);
        for (const Direction direction : {Direction::DOWNLINK, Direction::UPLINK})
        {
            ExpectEqual(user.CollectFrames(direction).size(), 0, "frames from before the release");
        }
        user.EnqueueFrames();
        RunUntil(1000);
        for (const Direction direction : {Direction::DOWNLINK, Direction::UPLINK})
        {
            ExpectEqual(user.CollectFrames(direction).size(), FRAME_COUNT, "later frames");
        }
    }
}

FDD_TEST(HandoverFollowsMeasurementPreparationAndInterruptionTimes)
{
    const auto settings = CreateObject<HandoverSettings>();
    settings->measurementPeriod = MilliSeconds(10);
    settings->measurementErrorDb = settings->filterCoefficient = 0;
    settings->preparationTime = MilliSeconds(30);
    settings->interruptionTime = MilliSeconds(25);
    Config::SetDefault("ns3::fddmimo::A3Handover::TimeToTrigger", TimeValue(MilliSeconds(40)));
    TestNetwork network(RelayMode::AMPLIFY);
    const TestUser& user = network.AddUser(120);
    network.StartMobility(settings);
    RunUntil(15);
    ExpectTrue(network.HasLink(0, user.phy), "the user attaches to the nearer cell");

    // At 180 m, cell 1 is 6.6 dB stronger. The measurement at 20 ms starts the time to trigger.
    user.radio.mobility->SetPosition({180, 0, 0});
    constexpr int EXECUTION_MS = 20 + 40 + 30;
    RunUntil(EXECUTION_MS + 25);
    ExpectEqual(network.handovers.size(), 1, "number of handovers");
    const auto& [time, record] = network.handovers.at(0);
    ExpectEqual(time, MilliSeconds(EXECUTION_MS), "execution time");
    ExpectTrue(record.from == 0 && record.to == 1 && !record.failed, "cells of the handover");
    ExpectTrue(!network.HasLink(0, user.phy) && !network.HasLink(1, user.phy),
               "the user has no link during the interruption");
    RunUntil(EXECUTION_MS + 26);
    ExpectTrue(network.HasLink(1, user.phy), "the user is connected after the interruption");
}

} // namespace

} // namespace ns3::fddmimo::test
