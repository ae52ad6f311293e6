// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_TYPE_TWO_H
#define FDD_TYPE_TWO_H

#include "fdd-type-two-codebook.h"

#include "ns3/fdd-port-feedback.h"

namespace ns3::fddmimo
{

/**
 * Codec for a TypeTwoCodebook with one instant. SearchTypeTwo() selects the PMI.
 *
 * With TypeTwoCodebook::ForPortSelection(), the channel is over the ports that the base
 * station has beamformed. Each decoded column has unit norm, or is zero if its terms cancel.
 */
class TypeTwoCodec : public PortCodec
{
  public:
    /// Construct a codec for `codebook`. Throws InvalidSetting if it has more than one instant.
    explicit TypeTwoCodec(TypeTwoCodebook codebook);

    /// @return The codebook, which provides the dimensions.
    const TypeTwoCodebook& GetCodebook() const;

    BitVector Encode(const ComplexMatrix& channel) const override;
    ComplexMatrix Decode(const BitVector& bits) const override;
    uint32_t GetMaxRank() const override;
    BitVector EncodeLayers(std::span<const ComplexMatrix> layers) const override;
    std::vector<ComplexMatrix> DecodeLayers(const BitVector& bits, uint32_t rank) const override;

  private:
    TypeTwoCodebook m_codebook; ///< Codebook of the reports
};

/// NR Release 16 Enhanced Type II feedback, using TypeTwoCodec.
class TypeTwoFeedback : public PortFeedback
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

  private:
    std::shared_ptr<const PortCodec> CreateCodec(const ArrayLayout& ports,
                                                 uint32_t subbandCount) const override;

    uint32_t m_combination{0};    ///< Attribute Combination
    uint32_t m_targetBitCount{0}; ///< Attribute Bits
};

} // namespace ns3::fddmimo

#endif // FDD_TYPE_TWO_H
