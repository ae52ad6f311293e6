// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-rvq-feedback.h"

#include "fdd-codebook.h"

#include "ns3/fdd-random.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(RvqFeedback);

TypeId
RvqFeedback::GetTypeId()
{
    static TypeId tid =
        AddBitsAttribute(TypeId("ns3::fddmimo::RvqFeedback")).AddConstructor<RvqFeedback>();
    return tid;
}

CodebookFeedback::CodebookMapping
RvqFeedback::CreateMapping(const FeedbackContext& context, uint32_t bitCount)
{
    const Eigenmodes& modes = context.statistics->GetModes();
    std::erase_if(m_codebooks, [](const auto& entry) { return entry.second.expired(); });
    auto& cachedCodebook =
        m_codebooks[{context.commonSeed, bitCount, static_cast<uint64_t>(modes.values.size())}];
    auto codebook = cachedCodebook.lock();
    if (!codebook)
    {
        Random random(DeriveSeed(DeriveSeed(context.commonSeed, bitCount), modes.values.size()));
        cachedCodebook = codebook = std::make_shared<Codebook>(
            Codebook::CreateRandom(modes.values.size(), bitCount, random));
    }
    const ComplexMatrix rotation = DrawRotation(context);
    return {codebook, rotation.adjoint(), ComputeProduct(modes.ComputeFactor(), rotation)};
}

} // namespace ns3::fddmimo
