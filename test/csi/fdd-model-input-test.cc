// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"
#include "fdd-test.h"

#include "ns3/fdd-channel-export.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-units.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-model-input");

FDD_TEST(SinglePathMapsToOneAngleDelayPixel)
{
    // The channel of an 8-element linear array is DFT beam 3 with a delay of 2 taps.
    const ComplexMatrix channel = ComplexMatrix::NullaryExpr(8, 6, [](Index port, Index k) {
        return std::polar(
            1e-4,
            2 * PI * (3.0 * static_cast<double>(port) / 8 - 2.0 * static_cast<double>(k) / 6));
    });
    for (const uint32_t tapCount : {4, 32})
    {
        const InputFormat format(ModelInput::ANGLE_DELAY, {4, 1, 2}, 6, {tapCount, tapCount / 4});
        const Tensor image = format.ToTensor(channel);
        ComplexMatrix expected = ComplexMatrix::Constant(8, tapCount, {0.5, 0.5});
        expected(3, 2 + tapCount / 4) = {1, 0.5};
        ExpectNear((ExtractChannel(image, 0) - expected).norm(),
                   0,
                   1e-6,
                   "error of the angle-delay image");
        ExpectNear((format.ToChannel(image).normalized() - channel.normalized()).norm(),
                   0,
                   1e-6,
                   "error of the inverse transform");
    }
}

FDD_TEST(EigenvectorInputMatchesGramMatrixEigenvectors)
{
    Random random(1);
    const ComplexMatrix channel = GaussianMatrix(random, 8, 3);
    const ComplexMatrix eigenvectors =
        ExtractChannel(InputFormat(ModelInput::EIGENVECTORS, {2, 2, 2}, 3).ToTensor(channel), 0);
    for (Index k = 0; k < 3; ++k)
    {
        const ComplexMatrix row = channel.col(k).transpose();
        ExpectNear(
            (row.adjoint() * (row * eigenvectors.col(k)) - row.squaredNorm() * eigenvectors.col(k))
                .norm(),
            0,
            1e-5,
            "residual of the eigenvalue equation");
        ExpectNear(eigenvectors.col(k).norm(), 1, 1e-6, "eigenvector norm");
        ExpectNear(std::arg(eigenvectors(0, k)), 0, 1e-6, "phase of port 0");
    }
}

FDD_TEST(ExportedDelayedPathsOccupyFirstTaps)
{
    CellScenario scenario;
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading", "Subbands", UintegerValue(25));
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(8));
    scenario.cell.SetUserAttribute("Antennas", UintegerValue(2));
    scenario.droppedUsers = 20;
    scenario.warmUp = Time();
    scenario.duration = MilliSeconds(5);
    const Tensor images =
        ExportChannels(scenario, 40, {}, {ModelInput::ANGLE_DELAY}).noiselessChannels;
    RealVector powerDelayProfile = RealVector::Zero(CSINET_DELAY_TAP_COUNT);
    for (size_t sample = 0; sample < 40; ++sample)
    {
        powerDelayProfile += (ExtractChannel(images, sample).array() - Complex(0.5, 0.5))
                                 .abs2()
                                 .colwise()
                                 .sum()
                                 .matrix()
                                 .normalized();
    }
    ExpectAtLeast(powerDelayProfile.segment(1, 6).sum() / powerDelayProfile.segment(19, 6).sum(),
                  3,
                  "power ratio of the taps after and before the first path");
    ExpectNear(powerDelayProfile.tail(7).sum(), 0, 0, "power of the taps beyond the subband count");
}

} // namespace

} // namespace ns3::fddmimo::test
