// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-nr-fixtures.h"

#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-type-one.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-nr-type-one");

/// @return For each (i11, i12, i13) of `rank`, the precoders of all i2, concatenated horizontally.
std::vector<ComplexMatrix>
ListPrecoders(const TypeOneCodec& codec, uint32_t portCount, uint32_t rank)
{
    const auto [i11Count, i12Count, i13Count, i2Count] = codec.GetIndexSizes(rank);
    std::vector<ComplexMatrix> precoders(i11Count * i12Count * i13Count,
                                         ComplexMatrix(portCount, i2Count * rank));
    for (uint32_t n = 0; n < precoders.size(); ++n)
    {
        for (uint32_t i2 = 0; i2 < i2Count; ++i2)
        {
            precoders[n].middleCols(i2 * rank, rank) = codec.GetPrecoder(
                {n / i13Count / i12Count, n / i13Count % i12Count, n % i13Count, i2},
                rank);
        }
    }
    return precoders;
}

/**
 * @return The maximum power of `layers` that any report captures, by exhaustive search over
 *     `precoders` in double precision.
 */
double
FindMaxCapturedPower(const std::vector<ComplexMatrix>& precoders,
                     const std::vector<ComplexMatrix>& layers)
{
    const auto rank = static_cast<Index>(layers.size());
    double maxPower = 0;
    for (const ComplexMatrix& candidates : precoders)
    {
        RealMatrix powers = RealMatrix::Zero(candidates.cols(), layers[0].cols());
        for (const ComplexMatrix& layer : layers)
        {
            powers += ComputeAdjointProduct(candidates, layer.conjugate()).cwiseAbs2();
        }
        const RealMatrix powersByI2 = powers.reshaped(rank, powers.size() / rank).colwise().sum();
        maxPower = std::max(maxPower,
                            powersByI2.reshaped(candidates.cols() / rank, powers.cols())
                                .colwise()
                                .maxCoeff()
                                .sum());
    }
    return maxPower;
}

FDD_TEST(TypeOneSizesAndVectorsMatch5gLena)
{
    for (const ReferenceRow& row : ReadReference("nr-type1.csv"))
    {
        const TypeOneCodec codec(GetPortLayout(row), 1, 1);
        const std::vector<uint32_t> sizes = GetIntegers(row, "sizes");
        ExpectTrue(codec.GetIndexSizes(1) == TypeOneCodec::Indices{sizes[0], sizes[1], 1, sizes[2]},
                   "sizes");
        const std::vector<uint32_t> indices = GetIntegers(row, "indices");
        const ComplexVector precoder =
            codec.GetPrecoder({indices[0], indices[1], 0, indices[2]}, 1);
        for (Index port = 0; port < precoder.size(); ++port)
        {
            ExpectNear(std::abs(precoder[port] - Complex(row.GetNumbers("re").at(port),
                                                         row.GetNumbers("im").at(port))),
                       0,
                       1e-6,
                       "error of a precoder entry");
        }
    }
}

FDD_TEST(TypeOnePrecodersMatchReferenceAtEveryRank)
{
    Random random(1);
    for (const ReferenceRow& row : ReadReference("nr-type1-ranks.csv"))
    {
        const TypeOneCodec codec(GetPortLayout(row), 1, GetIntegers(row, "mode")[0]);
        const uint32_t portCount = GetPortLayout(row).GetAntennaCount();
        const uint32_t rank = GetIntegers(row, "rank")[0];
        ExpectTrue(std::ranges::equal(codec.GetIndexSizes(rank), GetIntegers(row, "sizes")),
                   "sizes");
        const std::vector<ComplexMatrix> precoders = ListPrecoders(codec, portCount, rank);
        ComplexMatrix allPrecoders(portCount, precoders.size() * precoders[0].cols());
        for (uint32_t n = 0; n < precoders.size(); ++n)
        {
            allPrecoders.middleCols(n * precoders[n].cols(), precoders[n].cols()) = precoders[n];
        }
        ExpectNear(ComputeChecksumError(allPrecoders, row), 0, 1e-8, "precoder checksum error");
        ExpectEqual(codec.EncodeLayers(DrawLayers(random, rank, portCount, 1)).GetSize(),
                    row.GetNumber("bits"),
                    "bits");
    }
}

FDD_TEST(TypeOneReportsOptimalPrecoderWithStandardPayloadSize)
{
    // TS 38.212, Table 6.3.1.1.2-1: port layout, subband count, codebook mode, rank, and payload
    // size in bits.
    const std::vector<std::tuple<ArrayLayout, uint32_t, uint32_t, uint32_t, size_t>> testCases{
        {{8, 2, 2}, 3, 1, 1, 5 + 3 + 3 * 2},
        {{8, 2, 2}, 3, 2, 1, 4 + 2 + 3 * 4},
        {{6, 1, 2}, 3, 1, 1, 5 + 3 * 2},
        {{6, 1, 2}, 3, 2, 1, 4 + 3 * 4},
        {{1, 1, 2}, 3, 2, 1, 3 * 2},
        {{2, 2, 2}, 35, 2, 1, 2 + 2 + 35 * 4},
        {{1, 1, 2}, 3, 1, 2, 3},
        {{2, 1, 2}, 3, 2, 2, 2 + 1 + 3 * 3},
        {{8, 2, 2}, 3, 1, 2, 5 + 3 + 2 + 3},
        {{4, 3, 2}, 18, 2, 2, 3 + 3 + 2 + 18 * 3},
        {{2, 1, 2}, 3, 1, 3, 3 + 3},
        {{3, 2, 2}, 3, 2, 3, 4 + 3 + 2 + 3},
        {{6, 2, 2}, 3, 1, 3, 4 + 3 + 2 + 3},
        {{4, 1, 2}, 3, 1, 4, 4 + 2 + 3},
        {{8, 2, 2}, 3, 2, 4, 4 + 3 + 2 + 3}};
    Random random(1);
    for (const auto& [ports, subbandCount, mode, rank, expectedBitCount] : testCases)
    {
        const TypeOneCodec codec(ports, subbandCount, mode);
        const std::vector<ComplexMatrix> precoders =
            ListPrecoders(codec, ports.GetAntennaCount(), rank);
        for (int draw = 0; draw < 5; ++draw)
        {
            const auto layers = DrawLayers(random, rank, ports.GetAntennaCount(), subbandCount);
            const BitVector bits = codec.EncodeLayers(layers);
            ExpectEqual(bits.GetSize(), expectedBitCount, "bits");
            double capturedPower = 0;
            for (const ComplexMatrix& column : codec.DecodeLayers(bits, rank))
            {
                for (const ComplexMatrix& layer : layers)
                {
                    capturedPower += SumSquaredInnerProducts(column, layer);
                }
            }

            // With several layers, preserving the column order may reduce the captured power by a
            // fraction of 4e-4.
            const double maxPower = FindMaxCapturedPower(precoders, layers);
            ExpectWithin(capturedPower,
                         maxPower - (rank > 1 ? 4e-4 * maxPower : 1e-9),
                         maxPower + 1e-9,
                         "captured power");
        }
    }
}

FDD_TEST(TypeOneRoundTripPreservesColumnOrderAtAnyScale)
{
    // Many reports span the same subspace: at rank 4 on 32 ports, those of all i13 and i2.
    Random random(2);
    for (const ArrayLayout ports :
         {ArrayLayout{1, 1, 2}, {2, 1, 2}, {2, 2, 2}, {6, 1, 2}, {8, 2, 2}})
    {
        for (const uint32_t mode : {1, 2})
        {
            const TypeOneCodec codec(ports, 5, mode);
            ExpectEqual(codec.GetMaxRank(), ports.GetAntennaCount() == 2 ? 2 : 4, "maximum rank");
            for (uint32_t rank = 1; rank <= codec.GetMaxRank(); ++rank)
            {
                for (const double scale : {1e-30, 1.0, 1e30})
                {
                    const auto codewordLayers = codec.DecodeLayers(DrawBits(random, 40), rank);
                    std::vector<ComplexMatrix> layers = codewordLayers;
                    for (ComplexMatrix& layer : layers)
                    {
                        layer *= std::polar(scale, random.Uniform());
                    }
                    const auto decodedLayers = codec.DecodeLayers(codec.EncodeLayers(layers), rank);
                    for (uint32_t layer = 0; layer < rank; ++layer)
                    {
                        ExpectNear(
                            SumSquaredInnerProducts(decodedLayers[layer], codewordLayers[layer]),
                            5,
                            1e-9,
                            "correlation of the decoded layer with the codeword");
                    }
                }
            }
        }
    }
}

FDD_TEST(TypeOneWritesWidebandThenEvenThenOddSubbandIndices)
{
    const TypeOneCodec codec({4, 2, 2}, 3, 1);
    std::vector<ComplexMatrix> layers(2, ComplexMatrix(16, 3));
    for (const uint32_t subband : {0, 1, 2})
    {
        const ComplexMatrix precoder = codec.GetPrecoder({9, 3, 1, subband % 2}, 2).conjugate();
        layers[0].col(subband) = precoder.col(0);
        layers[1].col(subband) = precoder.col(1);
    }
    ExpectEqual(FormatBits(codec.EncodeLayers(layers)),
                std::string("1001") + "011" + "01" + "00" + "1",
                "bit string");
}

FDD_TEST(TypeOneDecodesAnyBitsToOrthonormalColumns)
{
    // In these port layouts, an index field can encode values outside the range of the index.
    Random random(3);
    for (const ArrayLayout ports : {ArrayLayout{2, 2, 2}, {3, 2, 2}, {4, 3, 2}, {12, 1, 2}})
    {
        const TypeOneCodec codec(ports, 1, 2);
        for (uint32_t draw = 0; draw < 200; ++draw)
        {
            const uint32_t rank = 1 + draw % 4;
            const BitVector bits =
                draw < 4
                    ? codec.EncodeLayers(DrawLayers(random, rank, ports.GetAntennaCount(), 1, 0))
                    : DrawBits(random, random.Below(20));
            const auto layers = codec.DecodeLayers(bits, rank);
            for (uint32_t pairIndex = 0; pairIndex < rank * rank; ++pairIndex)
            {
                ExpectNear(
                    SumSquaredInnerProducts(layers[pairIndex / rank], layers[pairIndex % rank]),
                    pairIndex / rank == pairIndex % rank ? 1 : 0,
                    1e-9,
                    "squared inner product of two columns");
            }
        }
    }
}

FDD_TEST(TypeOneModeTwoSelectsAmongFourModeOneBeams)
{
    // TS 38.214, Table 5.2.2.2.1-5.
    const auto arePrecodersEqual = [](const ArrayLayout& ports,
                                      TypeOneCodec::Indices modeTwoIndices,
                                      TypeOneCodec::Indices modeOneIndices) {
        return TypeOneCodec(ports, 1, 2).GetPrecoder(modeTwoIndices, 1) ==
               TypeOneCodec(ports, 1, 1).GetPrecoder(modeOneIndices, 1);
    };
    ExpectTrue(arePrecodersEqual({4, 2, 2}, {3, 1, 0, 6}, {7, 2, 0, 2}) &&
                   arePrecodersEqual({4, 2, 2}, {3, 1, 0, 9}, {6, 3, 0, 1}),
               "equal precoders for N2 = 2");
    ExpectTrue(arePrecodersEqual({4, 1, 2}, {3, 0, 0, 9}, {8, 0, 0, 1}) &&
                   arePrecodersEqual({4, 1, 2}, {7, 0, 0, 15}, {1, 0, 0, 3}),
               "equal precoders for N2 = 1");
}

FDD_TEST(TypeOneRejectsUnsupportedParameters)
{
    ExpectThrow("Table 5.2.2.2.1-2", [] { TypeOneCodec({8, 4, 2}, 7, 1); });
    ExpectThrow("CodebookMode is 3", [] { TypeOneCodec({8, 2, 2}, 7, 3); });
    ExpectThrow("sub-bands of Type I is 0", [] { TypeOneCodec({8, 2, 2}, 0, 1); });
    const TypeOneCodec codec({1, 1, 2}, 7, 1);
    ExpectThrow("ports is 3, but must be from 1 to 2", [&] { codec.DecodeLayers({}, 3); });
    ExpectThrow("ports is 0", [&] { codec.EncodeLayers({}); });
    ExpectThrow("i2 is 2", [&] { codec.GetPrecoder({0, 0, 0, 2}, 2); });
    ExpectThrow("2 ports x 6 sub-bands", [&] { codec.Encode(ComplexMatrix::Ones(2, 6)); });
    ExpectThrow("not finite", [&] { codec.Encode(ComplexMatrix::Constant(2, 7, NAN)); });
}

} // namespace

} // namespace ns3::fddmimo::test
