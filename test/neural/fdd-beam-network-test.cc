// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/fdd-exponential-fading.h"
#include "ns3/fdd-feedback-scheme.h"
#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-pilots.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-statistics.h"
#include "ns3/fdd-two-hop.h"
#include "ns3/fdd-units.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-beam-network");

/**
 * @return The beamforming gain |H c|^2 of scheme `schemeName` in each of `drawCount` channel draws.
 *     The draws are identical for all schemes.
 */
Eigen::ArrayXd
MeasureGains(const std::string& schemeName,
             const FeedbackContext& context,
             uint32_t bits,
             Index drawCount)
{
    const auto createScheme = [&] {
        const auto scheme =
            ObjectFactory("ns3::fddmimo::" + schemeName + "Feedback").Create<FeedbackScheme>();
        scheme->SetAttributeFailSafe("Bits", UintegerValue(bits));
        return scheme;
    };
    const auto encoder = createScheme()->CreateEncoder(context);
    const auto decoder = createScheme()->CreateDecoder(context);
    const ReportStamp stamp{.noiseVariance = context.noiseVariance};
    ChannelSampler sampler(context);
    Random random(7);
    ComplexMatrix channel;
    SubbandChannels pilots(1);
    Eigen::ArrayXd gains(drawCount);
    for (double& gain : gains)
    {
        sampler.Draw(random, channel);
        sampler.Observe(channel, context.noiseVariance, random, pilots[0]);
        decoder->Decode(encoder->Encode({pilots, stamp}).value(), stamp);
        gain =
            ComputeProduct(channel, decoder->GetEstimate(Time()).channels[0].adjoint().normalized())
                .squaredNorm();
    }
    return gains;
}

FeedbackContext
MakeCellContext(const Eigenmodes& modes, double noiseVariance)
{
    return {.statistics = std::make_shared<PortStatistics>(modes), .noiseVariance = noiseVariance};
}

FDD_TEST(BeamNetworkMatchesLloydOnUnseenCovariances)
{
    Random random(1);
    const auto makeOneRingModes = [](double centreDeg, double spreadDeg) {
        return ComputeEigenmodesFromFactor(
            ComputeOneRingFactor({64, 0.5}, {Radians(centreDeg), Radians(spreadDeg)}),
            1e-4);
    };
    const auto makeHopContext = [](const HopSetup& setup, Complex correlation, double snrDb) {
        return setup.MakeContext(ExponentialCovariance(setup.transmitAntennas, correlation),
                                 FromDb(-snrDb),
                                 false);
    };
    const std::vector<std::pair<FeedbackContext, uint32_t>> links{
        {MakeCellContext(makeOneRingModes(40, 5), 0.1), 8},
        {MakeCellContext(makeOneRingModes(-10, 25), 0.01), 6},
        {MakeCellContext(makeOneRingModes(0, 12), 10), 4},
        {MakeCellContext(ComputeEigenmodesFromFactor(GaussianMatrix(random, 20, 7), 1e-9), 0), 7},
        {MakeCellContext(ComputeEigenmodesFromFactor(GaussianMatrix(random, 5, 9), 1e-9), 1), 2},
        {makeHopContext({5, 2}, std::polar(0.45, 1.0), 5), 5},
        {makeHopContext({12, 12}, 0.75, -8), 6},
        {makeHopContext({4, 1}, 0.5, -30), 6},
        {makeHopContext({8, 2, 2}, std::polar(0.6, 2.5), 10), 6},
        {makeHopContext({6, 3, 9}, 0.2, 0), 3},
    };
    for (size_t index = 0; index < links.size(); ++index)
    {
        constexpr Index DRAW_COUNT = 20000;
        const auto& [context, bits] = links[index];
        const Eigen::ArrayXd lloydGains = MeasureGains("Lloyd", context, bits, DRAW_COUNT);
        const Eigen::ArrayXd relativeGainDifferences =
            (MeasureGains("Neural", context, bits, DRAW_COUNT) - lloydGains) / lloydGains.mean();
        // The bound must hold after the sampling error is subtracted from the gain of the neural
        // network.
        const double samplingError =
            TOLERANCE_SIGMAS *
            std::sqrt((relativeGainDifferences - relativeGainDifferences.mean()).square().mean() /
                      DRAW_COUNT);
        ExpectWithin(ToDb(1 + relativeGainDifferences.mean() - samplingError),
                     -0.2,
                     0.2,
                     Concatenate("link ", index));
    }
}

FDD_TEST(BeamNetworkGainIncreasesWithBitsUpToUnquantisedGain)
{
    for (const Index modeCount : {2, 3, 4, 6, 8, 12, 16, 24, 50})
    {
        const FeedbackContext context{
            .statistics = std::make_shared<PortStatistics>(RealVector::Ones(modeCount))};
        const double unquantisedGain = MeasureGains("Unquantised", context, 0, 3000).mean();
        double previousGain = 1; // Mean gain of a beam without CSI
        for (uint32_t bits = 1; bits <= 12; ++bits)
        {
            const double gain = MeasureGains("Neural", context, bits, 3000).mean();
            ExpectWithin(gain,
                         previousGain,
                         unquantisedGain,
                         Concatenate(modeCount, " modes and ", bits, " bits"));
            previousGain = gain;
        }
    }
    ExpectThrow("from 1 to 12", [] {
        MeasureGains("Neural",
                     MakeCellContext({RealVector::Ones(1), ComplexMatrix::Ones(1, 1)}, 0),
                     13,
                     1);
    });
}

FDD_TEST(BeamNetworkIsInvariantToEigenmodeScaleAndOrder)
{
    const auto measureNormalisedGain = [](const RealVector& variances) {
        const FeedbackContext context{.statistics = std::make_shared<PortStatistics>(variances),
                                      .noiseVariance = 0.05 * variances.sum()};
        return MeasureGains("Neural", context, 4, 20000).mean() / variances.sum();
    };
    const RealVector variances = Eigen::Vector4d(9, 3, 1, 0);
    ExpectNear(measureNormalisedGain(1e-12 * variances),
               measureNormalisedGain(variances),
               1e-4,
               "gain with variances scaled by 1e-12");
    // The channel draws differ, and the standard deviation of the gain is less than its mean.
    ExpectNear(measureNormalisedGain(variances.reverse()),
               measureNormalisedGain(variances),
               TOLERANCE_SIGMAS * std::sqrt(2.0 / 20000),
               "gain with eigenmodes in ascending order");
    ExpectNear(measureNormalisedGain(RealVector::Ones(1)),
               1,
               TOLERANCE_SIGMAS / std::sqrt(20000),
               "gain with one eigenmode");
}

} // namespace

} // namespace ns3::fddmimo::test
