// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"
#include "fdd-nr-fixtures.h"

#include "ns3/constant-velocity-mobility-model.h"
#include "ns3/fdd-accuracy.h"
#include "ns3/fdd-channel-export.h"
#include "ns3/fdd-identity-precoder.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-three-gpp-fading.h"
#include "ns3/fdd-type-one.h"
#include "ns3/fdd-type-two.h"
#include "ns3/fdd-units.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-nr-codebooks");

FDD_TEST(PlaneWaveMatchesTypeOneBeam)
{
    // The spacing is half a wavelength between columns and one wavelength between row pairs. The
    // beam indices are l = 5 of 32 and m = 1 of 8.
    const auto fading = CreateObject<ThreeGppFading>();
    const ComplexVector planeWave = ComplexVector::NullaryExpr(64, [&](Index antenna) {
        const Index phaseSteps = 5 * (antenna % 8) + 2 * (antenna / 8 % 4) + 8 * (antenna / 32);
        return std::polar(1.0, 2 * PI * static_cast<double>(phaseSteps) / 32);
    });
    const auto precoder = CreateObject<IdentityPrecoder>();
    const ArrayLayout ports =
        precoder->ConfigureFixedPorts(fading->GetLayout(64)).value_or(ArrayLayout());
    ExpectTrue(ports == ArrayLayout{8, 2, 2}, "8 x 2 x 2 ports");
    const UserGroup group{ComputeEigenmodesFromFactor(planeWave, 0.5), 1};
    const ComplexMatrix beams = precoder->Design({&group, 1})[0].beams;
    ExpectTrue(ComputeAdjointProduct(beams, beams).isIdentity(), "the ports are orthonormal");
    ExpectNear(SumSquaredInnerProducts(ComputeAdjointProduct(beams, planeWave).normalized(),
                                       TypeOneCodec(ports, 1, 1).GetPrecoder({5, 1, 0, 1}, 1)),
               1,
               1e-9,
               "squared cosine between the plane wave and the beam");
}

FDD_TEST(TypeTwoSgcsIncreasesWithPayloadAndExceedsTypeOneOnUma)
{
    CellScenario scenario;
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading", "Subbands", UintegerValue(7));
    scenario.cell.SetReportAttribute("Period", TimeValue(MilliSeconds(100)));
    scenario.droppedUsers = 30;
    scenario.snrDb.reset();
    const Tensor samples = ExportChannels(scenario, 300).noiselessChannels;

    struct Result
    {
        double meanBits{0};
        RealVector sgcsByUser{RealVector::Zero(30)}; ///< Mean SGCS of each user's 10 reports
    };

    const auto measureCodec = [&](const PortCodec& codec) {
        Result result;
        for (Index sample = 0; sample < 300; ++sample)
        {
            const ComplexMatrix channel = ExtractChannel(samples, sample).colwise().normalized();
            const BitVector bits = codec.Encode(channel);
            result.meanBits += static_cast<double>(bits.GetSize()) / 300;
            result.sgcsByUser[sample % 30] +=
                SumSquaredInnerProducts(codec.Decode(bits), channel) / 7 / 10;
        }
        return result;
    };
    const Result typeOneResult = measureCodec(TypeOneCodec({8, 2, 2}, 7, 1));
    Result previousResult = typeOneResult;
    for (const uint32_t combination : {1, 2, 3, 4, 5, 7, 6})
    {
        const Result result = measureCodec(
            *CreateObjectWithAttributes<TypeTwoFeedback>("Combination", UintegerValue(combination))
                 ->GetCodec({8, 2, 2}, 7));
        const std::string description = Concatenate("combination ", combination, ": ");
        ExpectTrue(result.meanBits > previousResult.meanBits,
                   description + "the payload increases");

        // Combination 1 has two coefficients, like Type I, and combinations 2 and 3 both have four.
        // Within these pairs, the order depends on the drop, so the tolerance is derived from the
        // standard error of the paired differences of the 30 users.
        const RealVector gains = result.sgcsByUser - previousResult.sgcsByUser;
        const double standardError =
            (gains.array() - gains.mean()).matrix().norm() / std::sqrt(29 * 30);
        ExpectAtLeast(gains.mean(),
                      combination == 1 || combination == 3 ? -TOLERANCE_SIGMAS * standardError : 0,
                      description + "SGCS gain over the previous codebook");
        ExpectTrue(combination == 1 || result.sgcsByUser.mean() > typeOneResult.sgcsByUser.mean(),
                   description + "the SGCS exceeds that of Type I");
        previousResult = result;
    }
}

FDD_TEST(TypeTwoBitsSelectNearestParameterCombination)
{
    Random random(4);
    const ComplexMatrix channel = GaussianMatrix(random, 32, 7);
    for (const auto& [requestedBits, expectedBits] :
         {std::pair{1, 35}, {100, 93}, {1000, 169}, {0, 169}})
    {
        ExpectEqual(
            CreateObjectWithAttributes<TypeTwoFeedback>("Bits", UintegerValue(requestedBits))
                ->GetCodec({8, 2, 2}, 7)
                ->Encode(channel)
                .GetSize(),
            expectedBits,
            "bits");
    }
}

FDD_TEST(NrCodebookRejectsLinkWithoutAntennaPorts)
{
    CellHelper cell;
    cell.SetFeedback("ns3::fddmimo::TypeOneFeedback");
    cell.SetOuterPrecoder("ns3::fddmimo::BlockDiagonalPrecoder");
    ExpectThrow("requires antenna ports",
                [&] { cell.Install(CreateObject<Node>(), NodeContainer(1)); });
    ExpectThrow("a relay's hop", [] { CreateObject<TypeOneFeedback>()->CreateEncoder({}); });
}

} // namespace

} // namespace ns3::fddmimo::test
