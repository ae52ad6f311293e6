// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/constant-position-mobility-model.h"
#include "ns3/double.h"
#include "ns3/fdd-downlink-receiver.h"
#include "ns3/fdd-harq.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-proportional-fair-scheduler.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-units.h"
#include "ns3/pointer.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-radio");

/// Fading model with two independent, time-invariant sub-bands.
class TwoSubbandFading : public FadingModel
{
    struct Link : FadingLink
    {
        void Evaluate(Time /*now*/, SubbandChannels& channels) override
        {
            channels = staticChannels;
        }

        CovarianceFactor GetCovariance() override
        {
            return std::make_shared<ComplexMatrix>(
                ComplexMatrix::Identity(staticChannels[0].cols(), staticChannels[0].cols()));
        }

        SubbandChannels staticChannels;
    };

    std::unique_ptr<FadingLink> CreateLink(const LinkSetup& setup) override
    {
        Random random(setup.seed);
        auto link = std::make_unique<Link>();
        link->staticChannels = {GaussianMatrix(random, 1, setup.array.antennas),
                                GaussianMatrix(random, 1, setup.array.antennas)};
        return link;
    }
};

/// Sends fixed transmissions and stores the reception of the first stream on sub-band 1.
struct ScriptedTransmitter : SlotListener
{
    void RunPhase(SlotPhase phase, uint64_t /*slot*/) override
    {
        if (phase == SlotPhase::RECEIVE)
        {
            reception = medium->GetDownlinkReceiver().GetReceptions(0, 2).back().reception;
            return;
        }
        for (const Transmission& transmission : transmissions)
        {
            medium->AddTransmission(transmission);
        }
    }

    Ptr<Medium> medium;
    std::vector<Transmission> transmissions;
    Reception reception;
};

FDD_TEST(MediumDecomposesSinrIntoTerms)
{
    ScriptedTransmitter transmitter;
    const auto medium = transmitter.medium =
        CreateObjectWithAttributes<Medium>("Fading",
                                           PointerValue(CreateObject<TwoSubbandFading>()));
    medium->Start();
    medium->AddListener(transmitter, SlotPhase::SCHEDULE);
    medium->AddListener(transmitter, SlotPhase::RECEIVE);
    const auto addRadio = [&](double x, uint32_t antennaCount) {
        const auto mobility = CreateObject<ConstantPositionMobilityModel>();
        mobility->SetPosition({x, 0, 0});
        return medium->GetLinks().AddRadio({mobility, {antennaCount}, 43, 9});
    };
    const RadioId servingRadio = addRadio(0, 4);
    const RadioId interferingRadio = addRadio(1100, 4);
    const RadioId user = addRadio(100, 1);
    const RadioId neighbour = addRadio(200, 1);
    medium->GetLinks().ConnectLink(servingRadio, neighbour, {});
    const LinkId servingLink = medium->GetLinks().ConnectLink(servingRadio, user, {});
    const LinkId interferingLink = medium->GetLinks().ConnectLink(interferingRadio, user, {});
    Random random(1);
    const auto drawBeams = [&](Index streamCount) {
        return GaussianMatrix(random, 4, streamCount).colwise().normalized().eval();
    };
    transmitter.transmissions = {
        {servingRadio,
         {{{}, {{user, 0, 2}, {neighbour, 0, 3}, {neighbour, 1, 5}}, drawBeams(3), {{1, 0.25}}}}},
        {interferingRadio, {{{}, {{neighbour, 0, 7}}, drawBeams(1)}}}};
    Simulator::Stop(MilliSeconds(1));
    Simulator::Run();

    const auto computeRxPower =
        [&](LinkId link, size_t transmissionIndex, Index streamIndex, double lossDb) {
            const Transmission::Allocation& allocation =
                transmitter.transmissions[transmissionIndex].allocations[0];
            const Complex gain =
                (medium->GetLinks().GetChannels(link, Direction::DOWNLINK)[1].transpose().array() *
                 allocation.beams.col(streamIndex).array())
                    .sum();
            return std::norm(gain) * allocation.streams[streamIndex].power / FromDb(lossDb);
        };
    // The receiver computes in single precision.
    constexpr double TOLERANCE = 2e-6;
    const SinrTerms& terms = transmitter.reception.terms;
    ExpectNear(terms.signal / computeRxPower(servingLink, 0, 0, 90.5),
               0.75,
               TOLERANCE,
               "desired signal fraction");
    ExpectNear(terms.relayed / computeRxPower(servingLink, 0, 0, 90.5),
               0.25,
               TOLERANCE,
               "relayed noise fraction");
    ExpectNear(terms.sameGroup / computeRxPower(servingLink, 0, 1, 90.5),
               1,
               TOLERANCE,
               "intra-group interference");
    ExpectNear(terms.interGroup / computeRxPower(servingLink, 0, 2, 90.5),
               1,
               TOLERANCE,
               "inter-group interference");
    ExpectNear(terms.otherCell / computeRxPower(interferingLink, 1, 0, 128.1),
               1,
               TOLERANCE,
               "inter-cell interference");
    ExpectNear(ToDb(terms.thermal) + 30, -174 + 73.0103 + 9, 1e-4, "noise in dBm");
    ExpectTrue(medium->GetLinks().GetChannels(servingLink, Direction::DOWNLINK)[0] !=
                   medium->GetLinks().GetChannels(servingLink, Direction::UPLINK)[0],
               "downlink and uplink fading differ");
}

/// RLC and HARQ sender and receiver for one direction, with a log of the output frames.
struct DataLink
{
    explicit DataLink(Ptr<LinkControl> settings)
        : control(settings),
          sender(queue, channel, control),
          receiver(reassembly, channel, control, 1)
    {
    }

    /// Process the HARQ feedback that is due in `slot`. @return Whether data is pending.
    bool HasDemand(uint64_t slot)
    {
        while (sender.TakeFeedback(slot))
        {
        }
        return sender.GetDemand() > 0;
    }

    /// Transmit a block with the MCS for `predictedSinr`, and receive it at `actualSinr`.
    BlockRecord TransmitBlock(uint64_t slot,
                              double resourceElementCount,
                              double predictedSinr,
                              double actualSinr)
    {
        const Grant grant{.resourceElementCount = resourceElementCount,
                          .mcs = control->SelectMcs(predictedSinr)};
        const TransportBlock block = sender.SendBlock(grant).value();
        const HarqFeedback harqFeedback =
            receiver.ReceiveBlock(grant, block, std::array{WeightedSinr{actualSinr, 1}}, slot);
        while (const auto completedFrame = reassembly.TakeCompletedFrame())
        {
            outputFrames.emplace_back(completedFrame->frame.protocol,
                                      completedFrame->status == RlcFrame::LOST);
        }
        return MakeBlockRecord(harqFeedback, Direction::DOWNLINK);
    }

    Ptr<LinkControl> control;
    RlcSender queue;
    RlcReceiver reassembly;
    HarqChannel channel;
    HarqSender sender;
    HarqReceiver receiver;
    /// Index and loss flag of each output frame
    std::vector<std::pair<uint16_t, bool>> outputFrames;
};

FDD_TEST(RlcDeliversCompleteFramesOnceAndInOrder)
{
    Random random(2);
    for (uint32_t trial = 0; trial < 30; ++trial)
    {
        const auto control =
            CreateObjectWithAttributes<LinkControl>("OuterLoopStep",
                                                    DoubleValue(0),
                                                    "HarqProcesses",
                                                    UintegerValue(1 + random.Below(8)),
                                                    "MaxTransmissions",
                                                    UintegerValue(1 + trial % 3),
                                                    "AckDelay",
                                                    UintegerValue(1 + random.Below(6)));
        control->ComputeThresholds(CreateObject<LdpcErrorModel>(), 1000);
        DataLink link(control);
        const auto& outputFrames = link.outputFrames;
        std::vector<uint64_t> frameEndOffsets{0};
        for (uint16_t frameIndex = 0; frameIndex < 100; ++frameIndex)
        {
            const uint32_t size = random.Below(600);
            link.queue.EnqueueFrame({Create<Packet>(size), {}, {}, frameIndex});
            frameEndOffsets.push_back(frameEndOffsets.back() + size + FRAME_HEADER_BYTES);
        }

        // Reference model of a transport block: its byte range and whether it was decoded.
        struct SentBlock
        {
            uint64_t begin;
            uint64_t end;
            uint32_t transmissionCount;
            bool isDecoded;
            uint64_t slot;
        };

        std::vector<SentBlock> blocks;
        for (uint64_t slot = 0; slot < 100000 && outputFrames.size() < 100; ++slot)
        {
            if (!link.HasDemand(slot))
            {
                continue;
            }
            const BlockRecord record =
                link.TransmitBlock(slot, 1000, 30, random.Uniform() < 0.6 ? 1e6 : 0);
            const auto isRetransmittable = [&](const SentBlock& block) {
                return !block.isDecoded &&
                       block.transmissionCount < control->GetSettings().maxTransmissions &&
                       block.slot + control->GetSettings().ackDelaySlots <= slot;
            };
            auto block = std::ranges::find_if(blocks, isRetransmittable);
            if (block == blocks.end())
            {
                const uint64_t begin = blocks.empty() ? 0 : blocks.back().end;
                block = blocks.insert(block, {begin, begin + record.bytes, 0, false, 0});
            }
            *block = {block->begin, block->end, block->transmissionCount + 1, record.decoded, slot};
            ExpectEqual(record.transmission,
                        block->transmissionCount,
                        "transmission count (the oldest NACKed block is retransmitted first)");
        }

        ExpectEqual(outputFrames.size(), 100, "output frame count");
        for (size_t frameIndex = 0; frameIndex < outputFrames.size(); ++frameIndex)
        {
            const auto corruptsFrame = [&](const SentBlock& block) {
                return !block.isDecoded && block.begin < frameEndOffsets[frameIndex + 1] &&
                       block.end > frameEndOffsets[frameIndex];
            };
            ExpectEqual(outputFrames[frameIndex].first, frameIndex, "frame index");
            ExpectEqual(outputFrames[frameIndex].second,
                        std::ranges::any_of(blocks, corruptsFrame),
                        "frame loss flag");
        }
    }
}

FDD_TEST(HarqResegmentsBlockAfterMaxFailures)
{
    // The SINR drops from 30 dB to 0 dB immediately after the first blocks are segmented.
    const auto control = CreateObject<LinkControl>();
    control->ComputeThresholds(CreateObject<LdpcErrorModel>(), 1000);
    DataLink link(control);
    for (uint16_t frameIndex = 0; frameIndex < 20; ++frameIndex)
    {
        link.queue.EnqueueFrame({Create<Packet>(184), {}, {}, frameIndex});
    }
    uint32_t decodedBytes = 0;
    for (uint64_t slot = 0; slot < 1000; ++slot)
    {
        if (link.HasDemand(slot))
        {
            const BlockRecord record = link.TransmitBlock(slot, 1000, slot < 3 ? 1000 : 1, 1);
            decodedBytes += record.decoded ? record.bytes : 0;
        }
    }
    for (uint16_t frameIndex = 0; frameIndex < 20; ++frameIndex)
    {
        ExpectTrue(link.outputFrames.at(frameIndex) == std::pair(frameIndex, false),
                   "frames are delivered in order and without loss");
    }
    ExpectEqual(decodedBytes, 20 * 200, "total bytes of the decoded blocks");
}

FDD_TEST(HarqAccumulatesSinrOverRetransmissions)
{
    const auto control = CreateObject<LinkControl>();
    control->ComputeThresholds(CreateObject<LdpcErrorModel>(), 15000);
    DataLink link(control);
    link.queue.EnqueueFrame({Create<Packet>(20000)});
    for (uint64_t transmission = 1; transmission <= 3; ++transmission)
    {
        ExpectTrue(link.HasDemand(10 * transmission), "a block is pending");
        ExpectEqual(link.TransmitBlock(10 * transmission, 15000, 10, 3.6).decoded,
                    transmission == 3,
                    "decoding result");
    }
}

/**
 * @return The number of slots, out of 1200, in which each of 5 users is scheduled. User 4 has no
 *     data.
 */
std::vector<int>
CountScheduledSlots(UserScheduler& scheduler)
{
    // Users 0-2 are in one JSDM group and are not spatially separable; their rates differ by up to
    // a factor of 16.
    SchedulingProblem problem{{{0, 99}, {0, 99}, {0, 99}, {1, 99}, {1, 0}}, {2, 2}, {}};
    problem.expectedRates = [&](std::span<const uint32_t> userSet, std::vector<double>& rates) {
        rates.clear();
        for (const uint32_t user : userSet)
        {
            const bool hasInterferer =
                user < 3 && std::ranges::count_if(
                                userSet,
                                [](uint32_t otherUser) { return otherUser < 3; }) > 1;
            rates.push_back(std::exp2(2.0 * (user % 3)) * (hasInterferer ? 0.1 : 1));
        }
    };
    std::vector<int> slotCounts(5);
    for (int slot = 0; slot < 1200; ++slot)
    {
        std::vector<uint32_t> scheduledUsers;
        scheduler.Schedule(problem, scheduledUsers);
        std::vector<double> rates;
        problem.expectedRates(scheduledUsers, rates);
        std::vector<double> deliveredRates(5);
        for (size_t k = 0; k < scheduledUsers.size(); ++k)
        {
            ++slotCounts[scheduledUsers[k]];
            deliveredRates[scheduledUsers[k]] = rates[k];
        }
        scheduler.EndSlot(deliveredRates);
    }
    return slotCounts;
}

FDD_TEST(ProportionalFairCoschedulesNoiseLimitedUser)
{
    // The users split the power equally and do not interfere. Scheduling all users in every slot is
    // then proportionally fair, because noise-limited user 0 gains no more from an exclusive slot
    // than from its fraction of the power.
    constexpr uint32_t USER_COUNT = 12;
    const auto computeRate = [](uint32_t user, size_t scheduledCount) {
        return std::log2(1 + (user == 0 ? 1 : 1e4) / static_cast<double>(scheduledCount));
    };
    SchedulingProblem problem{{USER_COUNT, {0, 99}}, {USER_COUNT}, {}};
    problem.expectedRates = [&](std::span<const uint32_t> userSet, std::vector<double>& rates) {
        rates.clear();
        for (const uint32_t user : userSet)
        {
            rates.push_back(computeRate(user, userSet.size()));
        }
    };
    const auto scheduler = CreateObject<ProportionalFairScheduler>();
    constexpr int SLOT_COUNT = 2000;
    std::vector<double> normalisedRates(USER_COUNT);
    for (int slot = 0; slot < SLOT_COUNT; ++slot)
    {
        std::vector<uint32_t> scheduledUsers;
        scheduler->Schedule(problem, scheduledUsers);
        std::vector<double> deliveredRates(USER_COUNT);
        for (const uint32_t user : scheduledUsers)
        {
            deliveredRates[user] = computeRate(user, scheduledUsers.size());
            normalisedRates[user] +=
                deliveredRates[user] / computeRate(user, USER_COUNT) / SLOT_COUNT;
        }
        scheduler->EndSlot(deliveredRates);
    }
    ExpectWithin(std::ranges::min(normalisedRates),
                 0.98,
                 1.02,
                 "minimum rate / proportionally fair rate");
}

FDD_TEST(SchedulersAllocateExpectedSlotCounts)
{
    ExpectTrue(CountScheduledSlots(*CreateObject<AllUsersScheduler>()) ==
                   std::vector{800, 800, 800, 1200, 1200},
               "slot counts of AllUsersScheduler");
    ExpectTrue(CountScheduledSlots(*CreateObject<RoundRobinScheduler>()) ==
                   std::vector{400, 400, 400, 1200, 0},
               "slot counts of RoundRobinScheduler");
    const std::vector<int> actualSlotCounts =
        CountScheduledSlots(*CreateObject<ProportionalFairScheduler>());
    const std::vector<int> expectedSlotCounts{400, 400, 400, 1200, 0};
    for (size_t user = 0; user < actualSlotCounts.size(); ++user)
    {
        ExpectNear(actualSlotCounts[user],
                   expectedSlotCounts[user],
                   8,
                   "slot count of ProportionalFairScheduler");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
