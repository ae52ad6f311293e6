// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-calibration.h"

#include "ns3/boolean.h"
#include "ns3/csv-reader.h"
#include "ns3/double.h"
#include "ns3/fdd-cell-helper.h"
#include "ns3/fdd-files.h"
#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-statistics.h"
#include "ns3/fdd-three-gpp-fading.h"
#include "ns3/fdd-three-gpp-scatterers.h"
#include "ns3/fdd-units.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <numeric>

namespace ns3::fddmimo
{

namespace
{

using MetricSamples = std::map<std::string, std::vector<double>>; ///< Samples, keyed by metric
using WeightedValues = std::vector<std::pair<double, double>>;    ///< Pairs of value and power

constexpr uint32_t CELL_COUNT = 57;

/**
 * @return The power-weighted standard deviation of `values`. If `period` is positive, it is the
 *     minimum over all circular shifts, as in TR 25.996, annex A.
 */
double
ComputeRmsSpread(WeightedValues values, double period = 0)
{
    std::array<double, 3> moments{};
    for (auto& [value, power] : values)
    {
        value = period > 0 ? std::remainder(value, period) : value;
        moments = {moments[0] + power,
                   moments[1] + power * value,
                   moments[2] + power * value * value};
    }
    std::ranges::sort(values);
    double minVariance = std::numeric_limits<double>::infinity();
    for (const auto& [value, power] : values)
    {
        moments[1] += power * period;
        moments[2] += power * period * (2 * value + period);
        minVariance =
            std::min(minVariance, moments[2] / moments[0] - std::pow(moments[1] / moments[0], 2));
    }
    return std::sqrt(std::max(minVariance, 0.0));
}

void
AddSpreads(const std::vector<Rays>& raySets, MetricSamples& samples)
{
    std::map<std::string, WeightedValues> values;
    for (const Rays& rays : raySets)
    {
        for (const auto& [firstRay, rayCount, delay] : rays.taps)
        {
            values["ds_ns"].emplace_back(1e9 * delay, rays.power.segment(firstRay, rayCount).sum());
        }
        for (const auto& [metric, angles] : {std::pair{"asd_deg", &rays.aod},
                                             {"zsd_deg", &rays.zod},
                                             {"asa_deg", &rays.aoa},
                                             {"zsa_deg", &rays.zoa}})
        {
            for (Index ray = 0; ray < angles->size(); ++ray)
            {
                values[metric].emplace_back(ToDegrees((*angles)[ray]), rays.power[ray]);
            }
        }
    }
    for (const auto& [metric, weightedValues] : values)
    {
        samples[metric].push_back(ComputeRmsSpread(weightedValues, metric == "ds_ns" ? 0 : 360));
    }
}

void
AddSingularValues(FadingLink& link, MetricSamples& samples)
{
    SubbandChannels channels;
    link.Evaluate(Simulator::Now(), channels);
    for (const ComplexMatrix& channel : channels)
    {
        const RealVector values =
            ComputeEigenmodes(ComputeOuterProduct(channel)).values.cwiseMax(1e-30);
        samples["sv_largest_db"].push_back(ToDb(values[0]));
        samples["sv_smallest_db"].push_back(ToDb(values[1]));
        samples["sv_ratio_db"].push_back(ToDb(values[0] / values[1]));
    }
}

/**
 * @return A helper with the antenna configuration of Table 7.8-1 or 7.8-2. In config1, port 0 is on
 *     the first of the two panels.
 */
CellHelper
CreateCalibrationHelper(const std::string& scenario, const std::string& calibrationCase)
{
    const bool isLargeScale = calibrationCase == "large-scale";
    const bool isPanelArray = calibrationCase == "config1";
    Require(isLargeScale || isPanelArray || calibrationCase == "config2",
            "the calibration case is '",
            calibrationCase,
            "', but must be large-scale, config1 or config2");
    CellHelper helper;
    helper.SetMediumAttribute("Frequency", DoubleValue(6e9));
    helper.SetBaseStationAttribute("Antennas",
                                   UintegerValue(isLargeScale   ? 1
                                                 : isPanelArray ? 2
                                                                : 4));
    helper.SetUserAttribute("Antennas", UintegerValue(isLargeScale ? 1 : 2));

    // The reference curves assume drops with a binary LOS state, not the soft LOS state of clause
    // 7.6.3.3.
    helper.SetFading("ns3::fddmimo::ThreeGppFading",
                     "DropBased",
                     BooleanValue(true),
                     "Scenario",
                     StringValue(scenario),
                     "Clusters",
                     BooleanValue(!isLargeScale),
                     "Rows",
                     UintegerValue(isLargeScale || isPanelArray ? 1 : 2),
                     "DualPolarised",
                     BooleanValue(isPanelArray),
                     "SubarrayRows",
                     UintegerValue(isLargeScale   ? 10
                                   : isPanelArray ? 4
                                                  : 1),
                     "SubarrayColumns",
                     UintegerValue(isPanelArray ? 4 : 1),
                     "ElectricalTilt",
                     DoubleValue(isLargeScale || isPanelArray ? 12 : 0),
                     "Downtilt",
                     DoubleValue(0),
                     "UserDualPolarised",
                     BooleanValue(true));
    return helper;
}

void
SimulateDrop(const std::string& scenario,
             const std::string& calibrationCase,
             uint32_t dropIndex,
             uint32_t userCount,
             MetricSamples& samples)
{
    const CellHelper helper = CreateCalibrationHelper(scenario, calibrationCase);
    const auto layout = HexagonalLayout::Of(scenario, CELL_COUNT);
    const std::vector<Sector> sectors = layout.CreateSectors();
    const Ptr<Medium> medium = helper.CreateMedium();
    const auto random = CreateObject<UniformRandomVariable>();
    random->SetStream(3 * dropIndex + medium->AssignStreams(3 * dropIndex));
    medium->SetWrapAround(layout.GetWrapAround().value());
    medium->Start();
    const auto fading = DynamicCast<ThreeGppFading>(medium->GetFading());

    // Noise power over transmit power, for 49 or 44 dBm in 20 MHz and a noise figure of 9 dB.
    const double noisePower = FromDb(-174 + 9 + ToDb(20e6) - (scenario == "UMa" ? 49 : 44));
    for (uint32_t user = 0; user < userCount; ++user)
    {
        const auto [cell, couplings, link] =
            helper.ChooseCell(*medium, sectors, layout.CreateUser(user % CELL_COUNT, *random));
        const double interference =
            std::reduce(couplings.begin(), couplings.end()) - couplings[cell];
        samples["coupling_gain_db"].push_back(ToDb(couplings[cell]));
        samples["sinr_db"].push_back(ToDb(couplings[cell] / (interference + noisePower)));
        samples["sir_db"].push_back(ToDb(couplings[cell] / interference));
        if (calibrationCase == "config1")
        {
            const ThreeGppScatterers scatterers = fading->GetScatterers(*link);
            AddSpreads(scatterers.GetRays(scatterers.GetSiteUserLink().GetPositions()), samples);
        }
        else if (calibrationCase == "config2")
        {
            AddSingularValues(*fading->CreateLink(*link), samples);
        }
    }
    Simulator::Destroy();
}

} // namespace

bool
CalibrationPoint::Agrees() const
{
    return (band && value >= band->front() && value <= band->back()) ||
           std::abs(value - mean) <= (metric.ends_with("_db") ? 1.5 : 0.1 * mean);
}

std::vector<CalibrationPoint>
Calibrate(const std::string& scenario,
          const std::string& calibrationCase,
          uint32_t userCount,
          const std::function<void(double)>& progress)
{
    Require(scenario == "UMa" || scenario == "UMi",
            "the calibration scenario is '",
            scenario,
            "', but must be UMa or UMi");
    RequireInRange("the number of users", userCount, 1, 1e6);
    constexpr uint32_t USERS_PER_DROP = 10 * CELL_COUNT;
    MetricSamples samples;
    for (uint32_t droppedUserCount = 0; droppedUserCount < userCount;
         droppedUserCount += USERS_PER_DROP)
    {
        SimulateDrop(scenario,
                     calibrationCase,
                     droppedUserCount / USERS_PER_DROP,
                     std::min(userCount - droppedUserCount, USERS_PER_DROP),
                     samples);
        if (progress)
        {
            progress(1.0 * droppedUserCount / userCount);
        }
    }

    // For each metric, the file has a row of means, optionally followed by rows of minima and
    // maxima.
    constexpr size_t PERCENTILE_COUNT = 19;
    std::vector<CalibrationPoint> points;
    std::istringstream csvStream{std::string(FindEmbeddedFile("tr38901-calibration.csv"))};
    for (CsvReader reader(csvStream); reader.FetchNextRow();)
    {
        std::array<std::string, 4> key;
        for (size_t column = 0; column < key.size(); ++column)
        {
            reader.GetValue(column, key[column]);
        }
        const auto& [rowCase, rowScenario, metric, statistic] = key;
        for (uint32_t k = 0;
             rowCase == calibrationCase && rowScenario == scenario && k < PERCENTILE_COUNT;
             ++k)
        {
            double referenceValue = 0;
            reader.GetValue(5 + k, referenceValue);
            if (statistic == "mean")
            {
                points.push_back({metric,
                                  5 * (k + 1),
                                  ComputeQuantile(samples.at(metric), 0.05 * (k + 1)),
                                  referenceValue,
                                  {}});
                continue;
            }
            auto& band = points[points.size() - PERCENTILE_COUNT + k].band;
            band = {band ? band->front() : referenceValue, referenceValue};
        }
    }
    return points;
}

} // namespace ns3::fddmimo
