// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-relay-ser.h"

#include "fdd-relay-symbols.h"

#include "ns3/fdd-combining.h"
#include "ns3/fdd-exponential-fading.h"
#include "ns3/fdd-parallel.h"
#include "ns3/fdd-pilots.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

/// One hop of one task: its encoder, its decoder and the current channel draw.
class Hop
{
  public:
    Hop(const RelayLinkModel& model, FeedbackContext context, double snr, FeedbackScheme& scheme)
        : m_context(std::move(context)),
          m_sampler(m_context),
          m_referenceNoiseVariance(model.referenceSymbols > 0 ? 1 / (snr * model.referenceSymbols)
                                                              : 0)
    {
        if (scheme.SendsReports())
        {
            m_encoder = scheme.CreateEncoder(m_context);
            m_decoder = scheme.CreateDecoder(m_context);
        }
        m_ageingCorrelation = model.ageing[m_encoder && m_encoder->NeedsDownstreamBits() ? 1 : 0];
    }

    /// Draw a channel and compute the beam from its CSI report. @return The gain after combining.
    double DrawGain(Random& channelRandom, Random& noiseRandom, const Hop* downstream)
    {
        m_sampler.Draw(channelRandom, m_channel);
        const ChannelEstimate* estimate = nullptr;
        if (m_encoder)
        {
            m_sampler.Observe(m_channel, m_context.noiseVariance, noiseRandom, m_pilots[0]);
            const BitVector* bits =
                downstream && downstream->m_report ? &downstream->m_report->bits : nullptr;
            m_report = m_encoder->Encode({m_pilots, m_stamp, {}, bits});
        }
        if (m_report)
        {
            m_decoder->Decode(*m_report, m_stamp);
            ++m_stamp.sequence;
            estimate = &m_decoder->GetEstimate(m_stamp.time);
        }
        ComputeDominantBeam(estimate, m_context, beam);
        if (m_ageingCorrelation < 1)
        {
            m_sampler.Draw(channelRandom, m_innovation);
            m_channel = m_ageingCorrelation * m_channel +
                        std::sqrt(1 - m_ageingCorrelation * m_ageingCorrelation) * m_innovation;
        }
        m_effectiveChannel = m_channel.lazyProduct(beam);
        gainSum += m_effectiveChannel.squaredNorm();
        return ComputeMrcGain(m_effectiveChannel,
                              m_referenceNoiseVariance,
                              noiseRandom,
                              m_combiner);
    }

    ComplexVector beam;
    double gainSum{0}; ///< |H c|^2, summed over draws

  private:
    FeedbackContext m_context;
    ChannelSampler m_sampler;
    double m_referenceNoiseVariance;
    double m_ageingCorrelation;
    std::unique_ptr<FeedbackEncoder> m_encoder;
    std::unique_ptr<FeedbackDecoder> m_decoder;
    ReportStamp m_stamp{.noiseVariance = m_context.noiseVariance};
    std::optional<Report> m_report;
    SubbandChannels m_pilots{1};
    ComplexMatrix m_channel;
    ComplexMatrix m_innovation;
    ComplexMatrix m_effectiveChannel;
    ComplexMatrix m_combiner;
};

/// @return The mean |H c|^2 of a hop without CSI delay. It determines a relay's fixed gain.
double
MeasureHopGain(FeedbackContext context, FeedbackScheme& scheme)
{
    constexpr int LINK_COUNT = 50;
    constexpr int DRAWS_PER_LINK = 200;
    Random random;

    double sum = 0;
    for (int link = 0; link < LINK_COUNT; ++link)
    {
        context.linkSeed = random.Bits();
        Hop hop({}, context, 1, scheme);
        for (int draw = 0; draw < DRAWS_PER_LINK; ++draw)
        {
            sum += hop.DrawGain(random, random, nullptr);
        }
    }
    return sum / (LINK_COUNT * DRAWS_PER_LINK);
}

/// A subset of the draws, with separate encoders and decoders.
struct Task
{
    std::vector<Hop> hops; ///< Hops, starting at the source
    uint64_t drawCount{0};
    uint64_t seed{0};
    double errorCount{0};
    double closedFormSerSum{0};
};

class RelaySimulation
{
  public:
    RelaySimulation(const RelayLinkModel& model, FeedbackScheme& scheme)
        : m_model(model),
          m_scheme(scheme),
          m_constellation(model.modulation)
    {
        const auto [sourceAntennaCount, relayAntennaCount, destinationAntennaCount] =
            model.antennas;
        const bool isDirect = model.mode == RelayMode::DIRECT;
        m_snr = model.snr * (isDirect && model.directShare > 0 ? model.directShare : 1);
        const auto makeContext = [&](uint32_t txAntennaCount, uint32_t rxAntennaCount) {
            RequireInRange("a relay link's number of antennas",
                           txAntennaCount,
                           1,
                           MAX_RELAY_ANTENNAS);
            return HopSetup{txAntennaCount, rxAntennaCount, model.pilots}.MakeContext(
                ExponentialCovariance(txAntennaCount, model.correlation),
                1 / m_snr,
                scheme.IsIdeal());
        };
        m_directContext = makeContext(sourceAntennaCount, destinationAntennaCount);
        m_contexts = isDirect
                         ? std::vector{m_directContext}
                         : std::vector{makeContext(sourceAntennaCount, relayAntennaCount),
                                       makeContext(relayAntennaCount, destinationAntennaCount)};
        m_contexts[0].hasDownstream = !isDirect;
        if (model.mode == RelayMode::AMPLIFY && model.gain == RelayGain::FIXED)
        {
            m_meanRelayInputPower += m_snr * MeasureHopGain(m_contexts[0], scheme);
        }
    }

    Task MakeTask(uint64_t drawCount, uint64_t seed) const
    {
        Task task{{}, drawCount, seed};
        for (FeedbackContext context : m_contexts)
        {
            context.commonSeed = context.linkSeed = DeriveSeed(seed, 3 + task.hops.size());
            task.hops.emplace_back(m_model, context, m_snr, m_scheme);
        }
        return task;
    }

    void RunTask(Task& task, uint32_t symbolCount) const
    {
        Random channelRandom(DeriveSeed(task.seed, 0));
        Random pilotNoiseRandom(DeriveSeed(task.seed, 1));
        Random symbolNoiseRandom(DeriveSeed(task.seed, 2));
        for (uint64_t drawOffset = 0; drawOffset < task.drawCount; drawOffset += LANE_COUNT)
        {
            const auto laneCount =
                static_cast<Index>(std::min<uint64_t>(LANE_COUNT, task.drawCount - drawOffset));
            PathSnrs snrs;
            for (Index lane = 0; lane < laneCount; ++lane)
            {
                task.closedFormSerSum += m_constellation.ComputeSymbolErrorRate(
                    DrawLane(task, channelRandom, pilotNoiseRandom, lane, snrs));
            }
            task.errorCount += CountRelayErrors(m_model.mode,
                                                m_constellation,
                                                snrs,
                                                symbolCount,
                                                symbolNoiseRandom)
                                   .head(laneCount)
                                   .cast<double>()
                                   .sum();
        }
    }

  private:
    /// Draw the path SNRs of one lane. @return The end-to-end SNR for the closed form.
    double DrawLane(Task& task,
                    Random& channelRandom,
                    Random& noiseRandom,
                    Index lane,
                    PathSnrs& snrs) const
    {
        const double lastHopSnr =
            m_snr * task.hops.back().DrawGain(channelRandom, noiseRandom, nullptr);
        if (m_model.mode == RelayMode::DIRECT)
        {
            snrs.direct[lane] = static_cast<float>(lastHopSnr);
            return lastHopSnr;
        }
        const double firstHopSnr =
            m_snr * task.hops[0].DrawGain(channelRandom, noiseRandom, &task.hops[1]);
        const ForwardedSignal forwarded =
            AmplifySignal(m_model.mode == RelayMode::AMPLIFY ? m_model.gain : RelayGain::VARIABLE,
                          firstHopSnr,
                          1,
                          m_meanRelayInputPower);
        double directSnr = 0;
        if (m_model.directShare > 0)
        {
            // The destination also receives the source's beam, which is steered towards the relay.
            const double snr = m_snr * m_model.directShare;
            const ComplexMatrix effectiveChannel =
                GaussianMatrix(channelRandom, m_directContext.receiveAntennas, 1) *
                std::sqrt(m_directContext.statistics->GetBeamPower(task.hops[0].beam));
            ComplexMatrix combiner;
            directSnr = snr * ComputeMrcGain(effectiveChannel,
                                             m_model.referenceSymbols > 0
                                                 ? 1 / (snr * m_model.referenceSymbols)
                                                 : 0,
                                             noiseRandom,
                                             combiner);
        }
        snrs.firstHop[lane] = static_cast<float>(firstHopSnr);
        snrs.secondHop[lane] = static_cast<float>(lastHopSnr * forwarded.relativePower);
        snrs.direct[lane] = static_cast<float>(directSnr);
        return ComputeEndToEndSinr(forwarded, lastHopSnr) + directSnr;
    }

    const RelayLinkModel& m_model;
    FeedbackScheme& m_scheme;
    Constellation m_constellation;
    double m_snr;
    double m_meanRelayInputPower{1};
    std::vector<FeedbackContext> m_contexts;
    FeedbackContext m_directContext;
};

} // namespace

RelaySer
SimulateRelay(const RelayLinkModel& model, FeedbackScheme& scheme, const SymbolRun& run)
{
    Require(model.mode != RelayMode::BEST,
            "the relay mode is best, which requires a packet-level simulation");
    RequireInRange("the SNR (snr)", ToDb(model.snr), -100, 100, " dB");
    RequireInRange("the correlation |t|", std::abs(model.correlation), 0, 1 + 1e-12);
    RequireInRange("the direct path's relative SNR (directShare)", model.directShare, 0, 1e10);
    RequireInRange("the number of draws", static_cast<double>(run.draws), 2, 1e10);
    RequireInRange("the number of symbols", run.symbols, 1, 1e7);
    const RelaySimulation simulation(model, scheme);

    // Tasks are created in small batches, because the codec of a large codebook uses much memory.
    constexpr uint64_t TASK_BATCH_SIZE = 32;
    const uint64_t taskCount =
        std::clamp<uint64_t>(run.draws / 1024, std::min(run.draws, TASK_BATCH_SIZE), 512);
    RunningMean taskErrorRates;
    std::vector<double> taskErrorCounts;
    Task total;
    double gainSum = 0;
    for (uint64_t firstTaskIndex = 0; firstTaskIndex < taskCount; firstTaskIndex += TASK_BATCH_SIZE)
    {
        std::vector<Task> tasks;
        for (uint64_t taskIndex = firstTaskIndex;
             taskIndex < std::min(taskCount, firstTaskIndex + TASK_BATCH_SIZE);
             ++taskIndex)
        {
            tasks.push_back(simulation.MakeTask((taskIndex + 1) * run.draws / taskCount -
                                                    taskIndex * run.draws / taskCount,
                                                DeriveSeed(run.seed, taskIndex)));
        }
        ParallelFor(tasks.size(), run.threads, [&](size_t taskIndex, uint32_t worker) {
            simulation.RunTask(tasks[taskIndex], run.symbols);
            if (worker == 0 && run.progress)
            {
                run.progress(static_cast<double>(firstTaskIndex + taskIndex) /
                             static_cast<double>(taskCount));
            }
        });
        for (const Task& task : tasks)
        {
            taskErrorRates.Add(task.errorCount / static_cast<double>(task.drawCount * run.symbols));
            total.errorCount += taskErrorCounts.emplace_back(task.errorCount);
            total.closedFormSerSum += task.closedFormSerSum;
            gainSum += (task.hops.front().gainSum + task.hops.back().gainSum) / 2;
        }
    }
    const auto drawCount = static_cast<double>(run.draws);
    // Errors occur in bursts, one per deep fade, and the mean of a few bursts is not normally
    // distributed.
    constexpr double MIN_EFFECTIVE_TASK_COUNT = 8;
    const double halfWidth = ComputeEffectiveSampleSize(taskErrorCounts) >= MIN_EFFECTIVE_TASK_COUNT
                                 ? taskErrorRates.GetEstimate().halfWidth
                                 : std::numeric_limits<double>::infinity();
    return {{total.errorCount / (drawCount * run.symbols), halfWidth},
            model.mode == RelayMode::DECODE ? std::nullopt
                                            : std::optional(total.closedFormSerSum / drawCount),
            gainSum / drawCount};
}

} // namespace ns3::fddmimo
