// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-uci-receiver.h"

namespace ns3::fddmimo
{

UciReceiver::UciReceiver(Phy& phy, Ptr<const BlockErrorModel> errorModel, uint64_t seed)
    : m_phy(phy),
      m_errorModel(errorModel),
      m_random(seed)
{
}

UciReceiver::Result
UciReceiver::ReceiveUci(const Transmission& transmission,
                        const Mcs& mcs,
                        uint32_t codedBitCount,
                        double lossRate)
{
    m_phy.ReceiveUplink(std::array{&transmission}, m_receptions);
    const double sinr = m_errorModel->GetEffectiveSinr(ComputeWeightedSinrs(m_receptions), mcs);
    const bool isDecodable =
        m_random.Uniform() >= m_errorModel->GetCheckedProbability(sinr, mcs, codedBitCount);
    if (m_random.Uniform() < lossRate)
    {
        return {sinr, ReportEvent::LOST};
    }
    return {sinr, isDecodable ? std::nullopt : std::optional(ReportEvent::UNDECODABLE)};
}

std::vector<size_t>
UciReceiver::DrawBitErrors(size_t bitCount, double bitErrorRate)
{
    std::vector<size_t> errorIndices;
    for (size_t bit = 0; bitErrorRate > 0 && bit < bitCount; ++bit)
    {
        if (m_random.Uniform() < bitErrorRate)
        {
            errorIndices.push_back(bit);
        }
    }
    return errorIndices;
}

} // namespace ns3::fddmimo
