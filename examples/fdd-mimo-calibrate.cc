// SPDX-License-Identifier: GPL-2.0-only
//
// Compares the module's channel with 3GPP's calibration results for TR 38.901, clause 7.8.

#include "ns3/fdd-calibration.h"
#include "ns3/fdd-progress.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-results.h"

#include <algorithm>

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/// One point of the sweep.
struct Experiment
{
    explicit Experiment(const Point& point)
        : calibrationCase(point.GetWord("case", {"large-scale", "config1", "config2"})),
          channel(point.GetWord("channel", {"3gpp-uma", "3gpp-umi"})),
          userCount(point.GetCount("users", 1, 1e6))
    {
    }

    std::string calibrationCase;
    std::string channel;
    uint32_t userCount;
};

void
RunSweep(int argc, char** argv)
{
    Flags flags(
        __FILE__,
        "Drops users in 57 cells at 6 GHz, and compares the percentiles of the channel metrics "
        "with the mean, minimum and maximum of the results that companies submitted to 3GPP.");
    flags.AddSweep("case",
                   "Calibration case of TR 38.901, clause 7.8: large-scale, config1 or config2",
                   "large-scale");
    flags.AddSweep("channel", "Channel model: 3gpp-uma or 3gpp-umi", "3gpp-uma");
    flags.AddSweep("users", "Total number of randomly placed users, in drops of 570", "5700");
    Results::AddFlags(flags);
    const std::vector<Point> points = flags.Parse(argc, argv);
    const std::vector<Experiment> experiments(points.begin(), points.end());

    Results results(points[0]);
    Progress progress("fdd-mimo-calibrate", static_cast<double>(points.size()));
    for (const auto& [calibrationCase, channel, userCount] : experiments)
    {
        const std::vector<CalibrationPoint> calibrationPoints =
            Calibrate(channel == "3gpp-uma" ? "UMa" : "UMi",
                      calibrationCase,
                      userCount,
                      [&](double fraction) { progress.Update(fraction); });
        for (const CalibrationPoint& point : calibrationPoints)
        {
            results.Add(ResultRow()
                            .SettingWord("case", calibrationCase)
                            .SettingWord("channel", channel)
                            .Setting("users", userCount)
                            .SettingWord("metric", point.metric)
                            .Setting("percentile", point.percentile)
                            .Result("value", point.value)
                            .Result("companies_mean", point.mean)
                            .Result("companies_least",
                                    point.band ? std::optional(point.band->front()) : std::nullopt)
                            .Result("companies_most",
                                    point.band ? std::optional(point.band->back()) : std::nullopt)
                            .ResultWord("agrees", point.Agrees() ? "yes" : "no"));
        }
        results.AddNote(Concatenate(
            calibrationCase,
            " on ",
            channel,
            ": ",
            std::ranges::count_if(calibrationPoints, &CalibrationPoint::Agrees),
            " of ",
            calibrationPoints.size(),
            " points are in the companies' band, or within 1.5 dB or 10% of their mean."));
        progress.Advance();
    }
    results.Finish({{.column = "value",
                     .label = "fdd-mimo",
                     .band = {"companies_mean", "companies_least", "companies_most"}}});
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] { RunSweep(argc, argv); });
}
