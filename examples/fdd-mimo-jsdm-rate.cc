// SPDX-License-Identifier: GPL-2.0-only

// The ergodic sum rate of two-stage precoding with limited feedback, in the model of Kang et al.

#include "ns3/fdd-attribute-usage.h"
#include "ns3/fdd-dimension-selector.h"
#include "ns3/fdd-ergodic-rate.h"
#include "ns3/fdd-feedback-scheme.h"
#include "ns3/fdd-jsdm-flags.h"
#include "ns3/fdd-memo.h"
#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-outer-precoder.h"
#include "ns3/fdd-paper-labels.h"
#include "ns3/fdd-progress.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-results.h"
#include "ns3/fdd-units.h"
#include "ns3/rng-seed-manager.h"

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/// One point of the sweep.
struct Experiment
{
    explicit Experiment(const Point& sweepPoint)
        : point(sweepPoint),
          jsdm(point),
          speedKmh(point.GetNumber("speed")),
          delay(point.GetTime("delay")),
          cellCount(point.HasValue("covariances") ? point.GetCount("covariances", 1, 1e6) : 1),
          monteCarlo{.draws = point.GetCount("draws", 2, 1e10),
                     .threads = static_cast<uint32_t>(point.GetCount("threads", 0, 1024))}
    {
        Require(!point.HasValue("covariances") || !point.IsGiven("spreads"),
                "--spreads is not allowed with --covariances, which draws the spreads at random");
        JsdmFlags::NoteFallback(selector);
        RequireInRange("--speed", speedKmh, 0, 2000, " km/h");
        RequireInRange("--frequency", point.GetNumber("frequency"), 1e6, 1e12, " Hz");
        csi = {
            scheme->GetNominalBits(),
            ClarkeCorrelation(speedKmh * KMH * delay.GetSeconds(), point.GetNumber("frequency"))};
    }

    /**
     * Generate the next cell and select its dimensions. Rows with the same seed use the same cells.
     */
    void SelectDimensions(Random& random)
    {
        std::vector<PinnedGroup> groups = jsdm.groups;
        std::vector<double> cacheKey{1.0 * jsdm.antennas, point.GetNumber("spacing")};
        for (PinnedGroup& group : groups)
        {
            if (point.HasValue("covariances"))
            {
                group.spreadDeg =
                    std::lerp(PaperCell::SPREADS[0], PaperCell::SPREADS[1], random.Uniform());
            }
            cacheKey.push_back(group.spreadDeg);
        }
        static Memo<CellStatistics> statisticsCache;
        cell = statisticsCache.Get(cacheKey, [&] {
            return DiagonaliseOneRing({jsdm.antennas, cacheKey[1]}, groups);
        });
        dimensions =
            selector->Select({*cell, csi, FromDb(jsdm.snrDb), random.Bits(), monteCarlo.threads});
        monteCarlo.seed = random.Bits();
    }

    /// @return The ergodic rate of the current cell with the selected dimensions.
    ErgodicRate EvaluateRate(const MonteCarlo& sampling) const
    {
        // RVQ, no feedback and perfect CSI have exact error distributions. Sampling these is much
        // faster than a codebook search.
        const bool hasExactDistribution =
            jsdm.feedback.name == "rvq" || csi.bits == 0 || csi.bits == UNLIMITED_BITS;
        return EvaluateErgodicRate(*cell,
                                   dimensions,
                                   csi,
                                   FromDb(jsdm.snrDb),
                                   sampling,
                                   hasExactDistribution ? nullptr : PeekPointer(scheme));
    }

    /// Evaluate the current cell, and add its results to the running means.
    void AccumulateRate()
    {
        latestRate = EvaluateRate(monteCarlo);
        rates.push_back(latestRate.sumRate.mean);
        const std::array powerTerms{latestRate.signal, latestRate.sameGroup, latestRate.interGroup};
        for (size_t i = 0; i < powerTerms.size(); ++i)
        {
            powerTermMeans[i].Add(powerTerms[i]);
        }
    }

    /// @return The result row. Ranks and dimensions are included only for a single cell.
    ResultRow CreateResultRow() const
    {
        const bool isSingleCell = cellCount == 1;
        std::vector<uint32_t> ranks;
        for (size_t g = 0; isSingleCell && g < cell->groups.size(); ++g)
        {
            ranks.push_back(EffectiveRank(cell->groups[g].covariance));
        }
        // The draws within one cell do not capture the variance between random cells.
        const Estimate rate =
            point.HasValue("covariances") ? EstimateSkewedMean(rates) : latestRate.sumRate;
        ResultRow row;
        jsdm.Describe(row);
        return row.Setting("snr_db", jsdm.snrDb, "dB")
            .Setting("speed_kmh", speedKmh, "km/h")
            .Setting("delay_ms", delay.GetSeconds() * 1e3, "ms")
            .Setting("run", static_cast<double>(RngSeedManager::GetRun()))
            .Result("gamma_db", jsdm.snrDb - ToDb(latestRate.streams), "dB")
            .ResultList("ranks", ranks)
            .ResultList("dims", isSingleCell ? dimensions : Dimensions())
            .Result("streams", latestRate.streams)
            .ResultWithInterval("sum_rate", "sum_rate_ci", rate, "bit/s/Hz")
            .Result("signal", powerTermMeans[0].GetEstimate().mean, "x noise")
            .Result("same_group", powerTermMeans[1].GetEstimate().mean, "x noise")
            .Result("inter_group", powerTermMeans[2].GetEstimate().mean, "x noise");
    }

    Point point;
    JsdmFlags jsdm;
    double speedKmh;
    Time delay;
    uint64_t cellCount;
    MonteCarlo monteCarlo;
    CsiModel csi;
    Ptr<FeedbackScheme> scheme{jsdm.feedback.Create()->GetObject<FeedbackScheme>()};
    Ptr<DimensionSelector> selector{jsdm.selector.Create()->GetObject<DimensionSelector>()};
    std::shared_ptr<const CellStatistics> cell;
    Dimensions dimensions;
    ErgodicRate latestRate;
    std::vector<double> rates;
    std::array<RunningMean, 3> powerTermMeans;
};

void
RunSweep(int argc, char** argv)
{
    Flags flags(__FILE__,
                "Estimates the sum rate of the paper's model by Monte Carlo simulation. All users "
                "are scheduled, with zero-forcing and equal power.");
    JsdmFlags::AddTo(flags, false);
    JsdmFlags::AddGeometryTo(flags);
    flags.AddSweep("speed", "User speed, in km/h", "0");
    flags.AddSweep("delay", "CSI feedback delay (age of the CSI)", "5ms");
    flags.Follow("delay", "ns3::fddmimo::ReportSettings::Delay");
    flags.AddNumber("frequency", "Carrier frequency, in Hz", "2e9", "hz");
    flags.Follow("frequency", "ns3::fddmimo::Medium::Frequency");
    flags.AddNumber("spacing", "Antenna spacing, in wavelengths", "0.5");
    flags.Follow("spacing", "ns3::fddmimo::BaseStationNetDevice::AntennaSpacing");
    flags.AddNumber("draws", "Number of Monte Carlo channel draws per cell", "20000");
    flags.AddNumber("threads",
                    "Number of threads, or 0 for all cores; does not affect the results",
                    "0");
    flags.AddNumber("covariances",
                    "Number of random cells to average over, with angular spreads drawn from 8 to "
                    "20 degrees; excludes --spreads");
    flags.Add("figure", "Figure of the paper to reproduce: 6; sets the defaults of other flags");
    flags.AddPreset("figure",
                    "6",
                    {{"selector", "search,neural-paper,lower-bound,full-rank,fixed:8,fixed:5"},
                     {"bits", "6,10"},
                     {"snr", "-10,-5,0,5,10,15,20,25,30"},
                     {"covariances", "100"},
                     {"draws", "1024"}});
    Results::AddFlags(flags);
    const std::vector<Point> points = flags.Parse(argc, argv);
    const Point& firstPoint = points[0];
    std::vector<Experiment> experiments(points.begin(), points.end());
    JsdmFlags::CheckSweep(points);
    Results results(firstPoint);

    // Every row uses the same channel draws; the selectors use independent draws.
    SeedSource seeds;
    seeds.AssignStreams(0);
    std::vector<Random> rowGenerators(experiments.size(), Random(seeds.Next()));
    double stepCount = 0;
    for (size_t row = 0; row < experiments.size(); ++row)
    {
        // Two draws suffice to detect any invalid setting of the row.
        experiments[row].SelectDimensions(rowGenerators[row]);
        experiments[row].EvaluateRate({.draws = 2});
        stepCount += static_cast<double>(experiments[row].cellCount);
    }
    RequireAttributesUsed();

    Progress progress("fdd-mimo-jsdm-rate", stepCount);
    for (size_t row = 0; row < experiments.size(); ++row)
    {
        Experiment& experiment = experiments[row];
        experiment.monteCarlo.progress = [&](double fraction) { progress.Update(fraction); };
        for (uint64_t index = 0; index < experiment.cellCount; ++index)
        {
            if (index > 0)
            {
                experiment.SelectDimensions(rowGenerators[row]);
            }
            experiment.AccumulateRate();
            progress.Advance();
        }
        results.Add(points[row].Label(experiment.CreateResultRow()));
    }
    results.Finish({{"sum_rate",
                     "sum rate (bit/s/Hz)",
                     "sum_rate_ci",
                     false,
                     firstPoint.IsGiven("figure") ? "bits" : ""}});
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] { RunSweep(argc, argv); });
}
