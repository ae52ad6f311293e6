// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-nr-fixtures.h"

#include "ns3/fdd-doppler-codec.h"
#include "ns3/fdd-type-two-search.h"
#include "ns3/fdd-type-two.h"
#include "ns3/fdd-units.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-nr-type-two");

/// @return ceil(log2 C(setSize, subsetSize)), the bit width of a combinatorial index.
uint32_t
CountSubsetBits(uint32_t setSize, uint32_t subsetSize)
{
    double subsetCount = 1;
    for (uint32_t i = 0; i < subsetSize; ++i)
    {
        subsetCount = subsetCount * (setSize - i) / (i + 1);
    }
    return CountIndexBits(std::llround(subsetCount));
}

/// @return The codebook of the release and parameters in `row`.
TypeTwoCodebook
MakeCodebookFromRow(const ReferenceRow& row)
{
    const uint32_t subbandCount = GetIntegers(row, "subbands")[0];
    const uint32_t combination = GetIntegers(row, "combination")[0];
    const uint32_t nOrN4 = GetIntegers(row, "n_or_n4")[0];
    switch (GetIntegers(row, "release")[0])
    {
    case 16:
        return {GetPortLayout(row), subbandCount, combination};
    case 17:
        return TypeTwoCodebook::ForPortSelection(GetPortLayout(row).GetAntennaCount(),
                                                 subbandCount,
                                                 combination,
                                                 nOrN4);
    default:
        return TypeTwoCodebook::CreateForPrediction(GetPortLayout(row),
                                                    subbandCount,
                                                    combination,
                                                    nOrN4);
    }
}

/// @return The PMI in `row`, whose lists concatenate the values of all layers.
TypeTwoPmi
MakePmiFromRow(const ReferenceRow& row, const TypeTwoCodebook& codebook)
{
    TypeTwoPmi pmi{GetIntegers(row, "rotation")[0],
                   GetIntegers(row, "rotation")[1],
                   GetIntegers(row, "beams"),
                   {}};
    const uint32_t rank = GetIntegers(row, "strongest").size();
    const uint32_t coefficientCount = codebook.CountCoefficients(rank);
    const std::vector<uint32_t> taps = GetIntegers(row, "taps");
    for (uint32_t l = 0; l < rank; ++l)
    {
        const auto layerTaps = std::span(taps).subspan(l * taps.size() / rank, taps.size() / rank);
        pmi.layers.push_back(
            {{layerTaps.begin(), layerTaps.end()},
             GetIntegers(row, "shifts")[l],
             GetIntegers(row, "strongest")[l],
             GetIntegers(row, "references")[l],
             std::vector<std::optional<TypeTwoPmi::Coefficient>>(coefficientCount)});
    }
    const std::vector<uint32_t> coefficientIndices = GetIntegers(row, "places");
    const std::vector<uint32_t> amplitudes = GetIntegers(row, "amplitudes");
    const std::vector<uint32_t> phases = GetIntegers(row, "phases");
    for (size_t i = 0; i < coefficientIndices.size(); ++i)
    {
        pmi.layers.at(coefficientIndices[i] / coefficientCount)
            .coefficients[coefficientIndices[i] % coefficientCount] = {amplitudes[i], phases[i]};
    }
    return pmi;
}

/**
 * @return `layer` with `coefficientCount` coefficients, of which only the strongest and
 *     `otherCoefficients` are nonzero.
 */
TypeTwoPmi::Layer
MakeLayer(TypeTwoPmi::Layer layer,
          size_t coefficientCount,
          const std::map<uint32_t, TypeTwoPmi::Coefficient>& otherCoefficients)
{
    layer.coefficients.resize(coefficientCount);
    layer.coefficients[layer.strongestIndex] = TypeTwoPmi::Coefficient{};
    for (const auto& [coefficientIndex, value] : otherCoefficients)
    {
        layer.coefficients[coefficientIndex] = value;
    }
    return layer;
}

/**
 * @return All allowed parameter combinations of the three releases, at boundary port and subband
 *     counts.
 */
std::vector<TypeTwoCodebook>
ListCodebooks()
{
    std::vector<TypeTwoCodebook> codebooks;
    for (const ArrayLayout ports :
         {ArrayLayout{2, 1, 2}, {2, 2, 2}, {3, 2, 2}, {12, 1, 2}, {8, 2, 2}})
    {
        const uint32_t portCount = ports.GetAntennaCount();
        for (const uint32_t subbandCount : {1, 2, 7, 19, 20, 38})
        {
            const uint32_t combinationCount =
                TypeTwoCodebook::CountCombinations(ports, subbandCount);
            for (uint32_t combination = 1; combination <= 9; ++combination)
            {
                if (combination <= combinationCount)
                {
                    codebooks.emplace_back(ports, subbandCount, combination);
                }
                if (combination <= (portCount == 4 ? 2 : combinationCount + 1))
                {
                    codebooks.push_back(
                        TypeTwoCodebook::CreateForPrediction(ports,
                                                             subbandCount,
                                                             combination,
                                                             1 << codebooks.size() % 4));
                }
                if (combination <= (subbandCount == 1 ? 4
                                    : portCount == 32 ? 6
                                                      : 8) &&
                    (portCount % 8 == 0 || (combination != 1 && combination != 6)))
                {
                    codebooks.push_back(
                        TypeTwoCodebook::ForPortSelection(portCount,
                                                          subbandCount,
                                                          combination,
                                                          subbandCount % 2 == 0 ? 4 : 2));
                }
            }
        }
    }
    return codebooks;
}

/// @return The precoders of `pmi` as input for SearchTypeTwo(), each multiplied by a random phase.
std::vector<ComplexMatrix>
RandomisePrecoderPhases(const TypeTwoCodebook& codebook, const TypeTwoPmi& pmi, Random& random)
{
    std::vector<ComplexMatrix> layers(pmi.layers.size() * codebook.instantCount);
    for (uint32_t i = 0; i < layers.size(); ++i)
    {
        const uint32_t instant = i / pmi.layers.size();
        layers[i] = codebook.GetPrecoders(pmi, i % pmi.layers.size())
                        .middleCols(instant * codebook.subbandCount, codebook.subbandCount)
                        .conjugate();
        for (auto precoder : layers[i].colwise())
        {
            precoder *= std::polar(1.0, 2 * PI * random.Uniform());
        }
    }
    return layers;
}

/// @return A channel of 12 random rays on 8 x 2 x 2 ports and 13 subbands, with unit-norm columns.
ComplexMatrix
DrawRays(Random& random)
{
    ComplexMatrix channel = ComplexMatrix::Zero(32, 13);
    for (int ray = 0; ray < 12; ++ray)
    {
        const ComplexMatrix gains = GaussianMatrix(random, 2, 1) * std::exp(-0.15 * ray);
        const double horizontalFrequency = 0.3 * random.Uniform();
        const double verticalFrequency = 0.2 * random.Uniform();
        const double delay = 0.6 * random.Uniform();
        channel += ComplexMatrix::NullaryExpr(32, 13, [&](Index port, Index t) {
            const auto [column, row] = std::div(port % 16, Index{2});
            const double phaseCycles =
                horizontalFrequency * column + verticalFrequency * row - delay * t;
            return gains(port / 16) * std::polar(1.0, 2 * PI * phaseCycles);
        });
    }
    return channel.colwise().normalized();
}

FDD_TEST(TypeTwoRankOneReportsMatchReference)
{
    for (const ReferenceRow& row : ReadReference("nr-etype2.csv"))
    {
        const TypeTwoCodebook codebook(GetPortLayout(row),
                                       GetIntegers(row, "subbands")[0],
                                       GetIntegers(row, "combination")[0]);
        TypeTwoPmi::Layer layer{GetIntegers(row, "taps"),
                                0,
                                GetIntegers(row, "strongest")[0],
                                GetIntegers(row, "reference")[0],
                                {}};
        for (const double amplitude : row.GetNumbers("amplitudes"))
        {
            const TypeTwoPmi::Coefficient value{
                static_cast<uint32_t>(std::abs(amplitude)),
                GetIntegers(row, "phases").at(layer.coefficients.size())};
            layer.coefficients.push_back(amplitude < 0 ? std::nullopt : std::optional(value));
        }
        ExpectEqual(layer.coefficients.size(), codebook.CountCoefficients(1), "2 L M");
        const TypeTwoPmi pmi{GetIntegers(row, "rotation")[0],
                             GetIntegers(row, "rotation")[1],
                             GetIntegers(row, "beams"),
                             {layer}};
        const uint32_t nonzeroCount = pmi.CountNonzero();
        ExpectNear(ComputeChecksumError(codebook.GetPrecoders(pmi), row),
                   0,
                   1e-8,
                   "precoder checksum error");

        // The reference implementation omits the field for the number of nonzero coefficients.
        const BitVector bits = codebook.EncodePmi(pmi);
        ExpectEqual(bits.GetSize(),
                    row.GetNumber("bits") + CountIndexBits(codebook.maxNonzeroPerLayer),
                    "bits");
        ExpectEqual(bits.GetSize(), codebook.CountBits(nonzeroCount), "result of CountBits()");
        ExpectTrue(codebook.DecodePmi(bits) == pmi, "Read() returns the written PMI");

        BitReader reader(bits);
        ExpectEqual(reader.Next(CountIndexBits(codebook.maxNonzeroPerLayer)) + 1,
                    nonzeroCount,
                    "K_NZ");
        reader.Next(codebook.grid->n2 > 1 ? 4 : 2);
        ExpectEqual(reader.Next(CountSubsetBits(codebook.portCount / 2, codebook.beamCount)),
                    row.GetNumber("i12"),
                    "i12");
        ExpectEqual(reader.Next(CountIndexBits(nonzeroCount)), row.GetNumber("i18"), "i18");
        reader.Next(4 + CountIndexBits(codebook.CountWindows(1)));
        ExpectEqual(
            reader.Next(CountSubsetBits(codebook.ListTaps(0, 1).size(), layer.taps.size() - 1)),
            row.GetNumber("i16"),
            "i16");
    }
}

FDD_TEST(TypeTwoReportsMatchReferenceForEveryReleaseAndRank)
{
    for (const char* file : {"nr-etype2-ranks.csv", "nr-port-selection.csv", "nr-doppler.csv"})
    {
        for (const ReferenceRow& row : ReadReference(file))
        {
            const TypeTwoCodebook codebook = MakeCodebookFromRow(row);
            const TypeTwoPmi pmi = MakePmiFromRow(row, codebook);
            const uint32_t rank = pmi.layers.size();
            const uint32_t columnCount = codebook.subbandCount * codebook.instantCount;
            ExpectEqual(codebook.maxNonzeroPerLayer, row.GetNumber("k0"), "K0");
            ComplexMatrix allPrecoders(codebook.portCount, rank * columnCount);
            for (uint32_t layer = 0; layer < rank; ++layer)
            {
                allPrecoders.middleCols(layer * columnCount, columnCount) =
                    codebook.GetPrecoders(pmi, layer);
            }
            ExpectNear(ComputeChecksumError(allPrecoders, row), 0, 1e-8, "precoder checksum error");

            const BitVector bits = codebook.EncodePmi(pmi);
            const uint32_t nonzeroCount = GetIntegers(row, "places").size();
            const uint32_t countFieldWidth =
                CountIndexBits(std::min(rank, 2U) * codebook.maxNonzeroPerLayer);
            ExpectEqual(bits.GetSize(), row.GetNumber("bits") + countFieldWidth, "bits");
            ExpectEqual(bits.GetSize(),
                        codebook.CountBits(nonzeroCount, rank),
                        "result of CountBits()");
            ExpectTrue(codebook.DecodePmi(bits, rank) == pmi, "Read() returns the written PMI");

            const uint32_t tapCount = codebook.CountTaps(rank);
            const bool isPortSelection = !codebook.grid;
            BitReader reader(bits);
            ExpectEqual(reader.Next(countFieldWidth) + 1, nonzeroCount, "K_NZ");
            reader.Next(isPortSelection ? 0 : codebook.grid->n2 > 1 ? 4 : 2);
            ExpectEqual(reader.Next(CountSubsetBits(codebook.portCount / 2, codebook.beamCount)),
                        row.GetNumber("i12"),
                        "i12");
            reader.Next(isPortSelection && tapCount == 2 && row.GetNumber("n_or_n4") == 4 ? 2 : 0);
            const uint32_t i18ValueCount = isPortSelection ? 2 * codebook.beamCount * tapCount
                                           : rank == 1
                                               ? nonzeroCount
                                               : 2 * codebook.beamCount * codebook.shiftCount;
            for (const uint32_t i18 : GetIntegers(row, "i18"))
            {
                ExpectEqual(reader.Next(CountIndexBits(i18ValueCount)), i18, "i18");
            }
            for (const uint32_t i23 : GetIntegers(row, "references"))
            {
                ExpectEqual(reader.Next(4), i23, "i23");
            }
            reader.Next(CountIndexBits(codebook.CountWindows(rank)));
            for (const uint32_t i16 : GetIntegers(row, "i16"))
            {
                ExpectEqual(
                    reader.Next(CountSubsetBits(codebook.ListTaps(0, rank).size(), tapCount - 1)),
                    i16,
                    "i16");
            }
        }
    }
}

FDD_TEST(TypeTwoWritesGroupsInPriorityOrder)
{
    const auto expectBits =
        [&](const TypeTwoCodebook& codebook, const TypeTwoPmi& pmi, std::string expectedBits) {
            std::erase(expectedBits, ' ');
            ExpectEqual(FormatBits(codebook.EncodePmi(pmi)), expectedBits, "bit string");
        };

    // 4 ports, 9 subbands and combination 2: L = 2, M = 3, K0 = 6. Tap 8 has a higher priority than
    // taps 1 and 2.
    const TypeTwoCodebook regularCodebook({2, 1, 2}, 9, 2);
    const auto firstLayer =
        MakeLayer({{0, 2, 8}, 0, 2, 9, {}}, 12, {{0, {1, 3}}, {5, {2, 5}}, {11, {4, 6}}});
    const auto secondLayer = MakeLayer({{0, 1, 8}, 0, 1, 15, {}}, 12, {{4, {5, 9}}, {8, {6, 15}}});
    expectBits(regularCodebook,
               {2, 0, {0, 1}, {firstLayer}},
               "011 10 01"              // K_NZ, i11, i18
               "1001 01111"             // i23, and i16 = C(6, 2) + C(0, 1)
               "001 0011 1010 0001 01"  // Remainder of group 1
               "100 010 0110 0101 00"); // Group 2
    expectBits(regularCodebook,
               {2, 0, {0, 1}, {firstLayer, secondLayer}},
               "0110 10 10 01"                              // K_NZ, i11, i18
               "1001 1111 01111 10101"                      // i23, i16
               "001 110 0011 1111 10011000 01000010 1000 0" // The layers alternate on a shared tap
               "100 101 010 0110 1001 0101 100");           // Group 2

    // With Q = 2, the taps are in ascending order. The strongest coefficient is the third of tap 0.
    expectBits(TypeTwoCodebook::CreateForPrediction({2, 1, 2}, 9, 2, 4),
               {2,
                0,
                {0, 1},
                {MakeLayer({{0, 2, 8}, 3, 13, 9, {}},
                           24,
                           {{0, {1, 3}}, {5, {2, 5}}, {11, {4, 6}}, {12, {3, 2}}})}},
               "0100 10 010"                                   // K_NZ, i11, i18
               "1001 01111 10"                                 // i23, i16, i1,10
               "001 010 0011 0101 1000 0100 0001 1100 0000 00" // Remainder of group 1
               "100 011 0110 0010 00");                        // Group 2

    // 8 ports and combination 5: K1 = 4, M = 2, K0 = 4.
    expectBits(TypeTwoCodebook::ForPortSelection(8, 9, 5, 4),
               {0,
                0,
                {1, 3},
                {MakeLayer({{0, 3}, 0, 6, 3, {}}, 8, {{1, {2, 7}}}),
                 MakeLayer({{0, 3}, 0, 0, 12, {}}, 8, {{3, {5, 1}}, {4, {0, 8}}})}},
               "100 001 10 110 000"                 // K_NZ, i12, i16, i18
               "0011 1100 010 0111 01100001 010010" // Group 1
               "101 000 0001 1000 00");             // Group 2
}

FDD_TEST(TypeTwoReportsRoundTripAndTolerateBitErrors)
{
    // Write() and GetPrecoders() throw if a report violates a limit of the standard.
    Random random(2);
    for (const TypeTwoCodebook& codebook : ListCodebooks())
    {
        for (uint32_t rank = 1; rank <= codebook.maxRank; ++rank)
        {
            for (const double scale : {0.0, 1e-6, 1.0})
            {
                const TypeTwoPmi pmi = SearchTypeTwo(codebook,
                                                     DrawLayers(random,
                                                                rank * codebook.instantCount,
                                                                codebook.portCount,
                                                                codebook.subbandCount,
                                                                scale));
                BitVector bits = codebook.EncodePmi(pmi);
                ExpectTrue(codebook.DecodePmi(bits, rank) == pmi &&
                               bits.GetSize() == codebook.CountBits(pmi.CountNonzero(), rank),
                           "the PMI round-trips with the size from CountBits()");
                for (int flip = 0; flip < 8; ++flip)
                {
                    bits.FlipBit(random.Below(bits.GetSize()));
                    const TypeTwoPmi corruptedPmi = codebook.DecodePmi(
                        flip < 7 ? bits : DrawBits(random, random.Below(2 * bits.GetSize())),
                        rank);
                    ExpectTrue(codebook.DecodePmi(codebook.EncodePmi(corruptedPmi), rank) ==
                                   corruptedPmi,
                               "a PMI read from corrupted bits round-trips");
                    ExpectWithin(codebook.GetPrecoders(corruptedPmi, flip % rank)
                                     .colwise()
                                     .norm()
                                     .maxCoeff(),
                                 0,
                                 1 + 1e-9,
                                 "norm of a precoder from corrupted bits");
                }
            }
        }
    }
}

FDD_TEST(TypeTwoSearchFindsCodewordWithRandomSubbandPhases)
{
    Random random(3);
    for (const TypeTwoCodebook& codebook :
         {TypeTwoCodebook({8, 2, 2}, 13, 4),
          TypeTwoCodebook({4, 2, 2}, 26, 4),
          TypeTwoCodebook::ForPortSelection(32, 13, 1, 2),
          TypeTwoCodebook::ForPortSelection(16, 13, 6, 4),
          TypeTwoCodebook::CreateForPrediction({8, 2, 2}, 13, 4, 8),
          TypeTwoCodebook::CreateForPrediction({4, 2, 2}, 20, 4, 2)})
    {
        for (uint32_t rank = 1; rank <= 4; ++rank)
        {
            double sgcsSum = 0;
            for (int draw = 0; draw < 20; ++draw)
            {
                const TypeTwoPmi originalPmi =
                    SearchTypeTwo(codebook,
                                  DrawLayers(random,
                                             rank * codebook.instantCount,
                                             codebook.portCount,
                                             codebook.subbandCount));
                const TypeTwoPmi recoveredPmi =
                    SearchTypeTwo(codebook, RandomisePrecoderPhases(codebook, originalPmi, random));
                for (uint32_t l = 0; l < rank; ++l)
                {
                    sgcsSum += SumSquaredInnerProducts(codebook.GetPrecoders(recoveredPmi, l),
                                                       codebook.GetPrecoders(originalPmi, l));
                }
            }
            ExpectWithin(sgcsSum / (20 * rank * codebook.subbandCount * codebook.instantCount),
                         0.97,
                         1 + 1e-9,
                         "mean SGCS");
        }
    }
}

FDD_TEST(TypeTwoSearchKeepsSgcsAtAnyChannelScale)
{
    // The scales 1e-60 and 1e60 are outside the range of float. The bound is the SGCS that phase
    // alignment alone achieves in double precision.
    const TypeTwoCodec codec({{8, 2, 2}, 13, 6});
    for (const double scale : {1e-60, 1.0, 1e60})
    {
        Random random(4);
        double meanSgcs = 0;
        for (int draw = 0; draw < 100; ++draw)
        {
            const ComplexMatrix channel = DrawRays(random);
            meanSgcs +=
                SumSquaredInnerProducts(codec.Decode(codec.Encode(scale * channel)), channel) / 13 /
                100;
        }
        ExpectWithin(meanSgcs, 0.8845, 1, "mean SGCS");
    }
}

FDD_TEST(TypeTwoSearchAllocatesCoefficientsUnequallyAcrossLayers)
{
    // K0 = 16. Two layers are single beams, which leaves 2 K0 - 2 coefficients for the two Gaussian
    // layers.
    const TypeTwoCodebook codebook({4, 1, 2}, 13, 4);
    Random random(5);
    std::vector<ComplexMatrix> layers = DrawLayers(random, 4, 8, 13);
    const ComplexVector beam = codebook.grid->GetBeam(0);
    for (const uint32_t l : {0, 1})
    {
        layers[l].setZero();
        layers[l].middleRows(4 * l, 4).colwise() = beam.conjugate();
    }
    const TypeTwoPmi pmi = SearchTypeTwo(codebook, layers);
    for (const uint32_t l : {2, 3})
    {
        const auto& coefficients = pmi.layers[l].coefficients;
        ExpectWithin(coefficients.size() -
                         std::ranges::count(coefficients, std::optional<TypeTwoPmi::Coefficient>()),
                     9,
                     16,
                     "nonzero coefficients of a Gaussian layer (more than a quarter of 2 K0)");
    }
}

FDD_TEST(PortSelectionFindsPortsAndPositiveOrNegativeTapOffset)
{
    // Ports 2 and 5 of each polarisation carry all the power, with different delays for each layer.
    const TypeTwoCodec codec(TypeTwoCodebook::ForPortSelection(16, 13, 5, 4));
    const ComplexMatrix& delays = codec.GetCodebook().delayBasis;
    std::vector<ComplexMatrix> layers(2, ComplexMatrix::Zero(16, 13));
    layers[0].row(2) = delays.row(4).conjugate();
    layers[0].row(13) = 0.5 * delays.row(7).conjugate();
    layers[1].row(5) = delays.row(3).conjugate();
    layers[1].row(10) = Complex(0, 0.5) * delays.row(0);
    const BitVector bits = codec.EncodeLayers(layers);
    const TypeTwoPmi pmi = codec.GetCodebook().DecodePmi(bits, 2);
    ExpectTrue(std::ranges::includes(pmi.beams, std::array{2U, 5U}),
               "the selected ports include 2 and 5");
    ExpectEqual(pmi.layers[0].taps[1], 3, "index of the second tap");
    ExpectEqual(pmi.CountNonzero(), 4, "K_NZ");
    for (const uint32_t l : {0, 1})
    {
        ExpectNear(SumSquaredInnerProducts(codec.DecodeLayers(bits, 2)[l], layers[l]),
                   13 * 1.25,
                   1e-9,
                   "correlation of the decoded layer with the input");
    }
}

FDD_TEST(DopplerReportTracksTwoPathsOverAllInstants)
{
    // Each layer has two beams whose Doppler shifts differ by 3 or by 6 steps of 1 / N4.
    const DopplerCodec codec({8, 2, 2}, 13, 5, 8);
    const TypeTwoCodebook& codebook = codec.GetCodebook();
    std::vector<DopplerCodec::Layers> instants(
        8,
        DopplerCodec::Layers(2, ComplexMatrix::Zero(32, 13)));
    for (uint32_t s = 0; s < 8; ++s)
    {
        for (const uint32_t l : {0, 1})
        {
            instants[s][l].middleRows(16 * l, 16) =
                std::polar(1.0, 0.4 * s) *
                (codebook.grid->GetBeam(codebook.GetBeamIndex(1, 2, 3)) *
                     codebook.delayBasis.row(1) +
                 codebook.grid->GetBeam(codebook.GetBeamIndex(1, 2, 9)) *
                     codebook.delayBasis.row(5) * 0.5 * codebook.dopplerBasis(3 + 3 * l, s))
                    .conjugate();
        }
    }
    const BitVector bits = codec.Encode(instants);
    const auto decodedInstants = codec.Decode(bits, 2);
    ExpectEqual(decodedInstants.size(), 8, "instant count");
    for (const uint32_t l : {0, 1})
    {
        ExpectEqual(codebook.DecodePmi(bits, 2).layers[l].shift, 3 + 3 * l, "Doppler shift index");
        for (uint32_t s = 0; s < 8; ++s)
        {
            ExpectNear(SumSquaredInnerProducts(decodedInstants[s][l], instants[s][l]),
                       13 * 16 * 1.25,
                       1e-9,
                       "correlation of the decoded layer with the input");
        }
    }
}

FDD_TEST(Release18EqualsRelease16ForOneInstant)
{
    Random random(6);
    for (uint32_t rank = 1; rank <= 4; ++rank)
    {
        const DopplerCodec::Layers layers = DrawLayers(random, rank, 32, 13);
        ExpectTrue(DopplerCodec({8, 2, 2}, 13, 7, 1).Encode({&layers, 1}) ==
                       TypeTwoCodec({{8, 2, 2}, 13, 6}).EncodeLayers(layers),
                   "both releases encode identical bits");
    }
}

FDD_TEST(TypeTwoRejectsUnsupportedParameters)
{
    using Codebook = TypeTwoCodebook;
    ExpectThrow("from 1 to 6", [] { Codebook({4, 2, 2}, 7, 7); });
    ExpectThrow("from 1 to 2", [] { Codebook({2, 1, 2}, 7, 3); });
    ExpectThrow("sub-bands of eType II is 39", [] { Codebook({8, 2, 2}, 39, 1); });
    ExpectThrow("is 3, but must be from 1 to 2",
                [] { Codebook({8, 2, 2}, 7, 7).DecodePmi({}, 3); });
    ExpectThrow("is 3, but must be from 1 to 2",
                [] { Codebook({8, 2, 2}, 4, 1).DecodePmi({}, 3); });
    ExpectThrow("there are 20", [] { Codebook::ForPortSelection(20, 7, 2, 2); });
    ExpectThrow("from 1 to 6", [] { Codebook::ForPortSelection(32, 7, 7, 2); });
    ExpectThrow("not allowed with 12", [] { Codebook::ForPortSelection(12, 7, 6, 2); });
    ExpectThrow("at least 2 sub-bands", [] { Codebook::ForPortSelection(8, 1, 5, 2); });
    ExpectThrow("must be 2 or 4", [] { Codebook::ForPortSelection(8, 7, 5, 3); });
    ExpectThrow("from 1 to 2", [] { Codebook::ForPortSelection(4, 7, 5, 2).DecodePmi({}, 3); });
    ExpectThrow("1, 2, 4 or 8", [] { DopplerCodec({8, 2, 2}, 7, 1, 3); });
    ExpectThrow("from 1 to 7", [] { DopplerCodec({8, 2, 2}, 20, 8, 2); });
    ExpectThrow("from 1 to 2", [] { DopplerCodec({2, 1, 2}, 7, 3, 2); });
    ExpectThrow("one instant",
                [] { TypeTwoCodec(Codebook::CreateForPrediction({2, 1, 2}, 7, 1, 2)); });

    const DopplerCodec codec({2, 1, 2}, 7, 2, 2);
    const ComplexMatrix validLayer = ComplexMatrix::Ones(4, 7);
    const auto encodeInstants = [&](const std::vector<DopplerCodec::Layers>& instants) {
        codec.Encode(instants);
    };
    ExpectThrow("N4 is 2", [&] { encodeInstants({{validLayer}}); });
    ExpectThrow("one rank", [&] { encodeInstants({{validLayer}, {validLayer, validLayer}}); });
    ExpectThrow("eType II is 0", [&] { encodeInstants({{}, {}}); });
    ExpectThrow("4 ports x 6 sub-bands",
                [&] { encodeInstants({{validLayer}, {validLayer.leftCols(6)}}); });
    ExpectThrow("not finite", [&] { encodeInstants({{validLayer}, {validLayer / 0.0}}); });
}

FDD_TEST(TypeTwoCodebookRejectsInvalidPmi)
{
    // L = 2, M = 3 and K0 = 3, in a window of 6 taps.
    const TypeTwoCodebook codebook({2, 1, 2}, 20, 1);
    const auto layer = MakeLayer({{0, 1, 2}, 0, 0, 9, {}}, 12, {{1, {}}, {2, {}}});
    const auto expectRejection = [&](const char* expectedMessage,
                                     const std::function<void(TypeTwoPmi&)>& corruptPmi) {
        TypeTwoPmi pmi{0, 0, {0, 1}, {layer, layer}};
        corruptPmi(pmi);
        ExpectThrow(expectedMessage, [&] { codebook.EncodePmi(pmi); });
        ExpectThrow(expectedMessage, [&] { codebook.GetPrecoders(pmi); });
    };
    expectRejection("rotation", [](auto& pmi) { pmi.q2 = 1; });
    expectRejection("beams", [](auto& pmi) { pmi.beams = {1, 1}; });
    expectRejection("its taps", [](auto& pmi) { pmi.layers[1].taps = {0, 1, 20}; });
    expectRejection("no window", [](auto& pmi) { pmi.layers[1].taps = {0, 16, 19}; });
    expectRejection("Doppler shift", [](auto& pmi) { pmi.layers[1].shift = 1; });
    expectRejection("reference", [](auto& pmi) { pmi.layers[1].referenceAmplitude = 0; });
    expectRejection("strongest", [](auto& pmi) { pmi.layers[1].strongestIndex = 3; });
    expectRejection("its coefficients", [](auto& pmi) { pmi.layers[1].coefficients[1] = {8, 0}; });
    expectRejection("exceed K0", [](auto& pmi) { pmi.layers[1].coefficients[3] = {1, 0}; });
    expectRejection("exceed 2 K0", [](auto& pmi) {
        pmi.layers.assign(3, MakeLayer({{0, 1}, 0, 0, 9, {}}, 8, {{1, {}}, {2, {}}}));
    });
}

} // namespace

} // namespace ns3::fddmimo::test
