// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-designed-codebooks.h"

#include "fdd-line-packing.h"
#include "fdd-lloyd.h"

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-pilots.h"
#include "ns3/fdd-sample-files.h"
#include "ns3/fdd-units.h"
#include "ns3/string.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(GrassmannianFeedback);
NS_OBJECT_ENSURE_REGISTERED(DftFeedback);
NS_OBJECT_ENSURE_REGISTERED(LloydFeedback);

TypeId
GrassmannianFeedback::GetTypeId()
{
    static TypeId tid = AddBitsAttribute(TypeId("ns3::fddmimo::GrassmannianFeedback"))
                            .AddConstructor<GrassmannianFeedback>();
    return tid;
}

CodebookFeedback::CodebookMapping
GrassmannianFeedback::CreateMapping(const FeedbackContext& context, uint32_t bitCount)
{
    static Memo<Codebook> packings;
    const Eigenmodes& modes = context.statistics->GetModes();
    const auto dimensionCount = static_cast<uint32_t>(modes.values.size());
    const ComplexMatrix rotation = DrawRotation(context);
    return {packings.Get({1.0 * dimensionCount, 1.0 * bitCount},
                         [&] { return Codebook(PackLines(dimensionCount, 1U << bitCount)); }),
            rotation.adjoint() * modes.values.cwiseSqrt().asDiagonal(),
            ComputeProduct(modes.vectors, rotation)};
}

TypeId
DftFeedback::GetTypeId()
{
    static TypeId tid =
        AddBitsAttribute(TypeId("ns3::fddmimo::DftFeedback")).AddConstructor<DftFeedback>();
    return tid;
}

CodebookFeedback::CodebookMapping
DftFeedback::CreateMapping(const FeedbackContext& context, uint32_t bitCount)
{
    static Memo<Codebook> codebooks;
    const Index portCount = context.statistics->GetPorts();
    const auto computeEntry = [bitCount](Index port, Index index) {
        return std::polar(
            1.0,
            std::ldexp(2 * PI * static_cast<double>(port * index), -static_cast<int>(bitCount)));
    };
    return {codebooks.Get({static_cast<double>(portCount), 1.0 * bitCount},
                          [&] {
                              return Codebook(ComplexMatrix::NullaryExpr(portCount,
                                                                         Index{1} << bitCount,
                                                                         computeEntry));
                          }),
            context.statistics->GetModes().ComputeFactor(),
            ComplexMatrix::Identity(portCount, portCount)};
}

TypeId
LloydFeedback::GetTypeId()
{
    static TypeId tid =
        AddBitsAttribute(TypeId("ns3::fddmimo::LloydFeedback"))
            .AddConstructor<LloydFeedback>()
            .AddAttribute("Samples",
                          "Path of a .npy file of training channels. If empty, the training "
                          "channels are Gaussian with each link's covariance.",
                          StringValue(""),
                          Fixed(MakeStringAccessor(&LloydFeedback::m_samplesPath)),
                          MakeStringChecker());
    return tid;
}

CodebookFeedback::CodebookMapping
LloydFeedback::CreateMappingFromSamples(const FeedbackContext& context, uint32_t bitCount)
{
    const Index portCount = context.statistics->GetPorts();
    const auto trainCodebook = [&] {
        const ChannelSamples samples =
            LoadSamples(m_samplesPath, context.receiveAntennas, portCount);
        return TrainLloyd(ComputeEigenmodes(SampleCovariance(samples)).ComputeFactor(),
                          ComplexMatrix::Zero(portCount, 1),
                          context.receiveAntennas,
                          bitCount,
                          &samples);
    };
    return {m_trainedCodebooks.Get(
                {static_cast<double>(portCount), 1.0 * context.receiveAntennas, 1.0 * bitCount},
                trainCodebook),
            context.statistics->GetModes().ComputeFactor(),
            ComplexMatrix::Identity(portCount, portCount),
            true};
}

CodebookFeedback::CodebookMapping
LloydFeedback::CreateMapping(const FeedbackContext& context, uint32_t bitCount)
{
    if (!m_samplesPath.empty())
    {
        return CreateMappingFromSamples(context, bitCount);
    }
    static Memo<Codebook> codebooks;
    const Eigenmodes& modes = context.statistics->GetModes();
    const ComplexMatrix whiteToCodebook = modes.values.cwiseSqrt().cast<Complex>().asDiagonal();
    // The noise variance is rounded to steps of 2 dB, which causes no measurable loss and lets
    // links share cached codebooks.
    const double noiseVariance = FromDb(2 * std::round(ToDb(context.noiseVariance) / 2));
    std::vector<double> key = ComputeCacheKey(context);
    key.insert(key.end(), {noiseVariance, 1.0 * bitCount});
    const auto trainCodebook = [&] {
        PilotEstimator estimator(context, whiteToCodebook);
        estimator.SetNoiseVariance(noiseVariance);
        return TrainLloyd(estimator.GetEstimateFactor(),
                          estimator.GetErrorFactor(),
                          context.receiveAntennas,
                          bitCount);
    };
    return {codebooks.Get(key, trainCodebook), whiteToCodebook, modes.vectors, true};
}

} // namespace ns3::fddmimo
