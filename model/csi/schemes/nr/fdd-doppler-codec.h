// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_DOPPLER_CODEC_H
#define FDD_DOPPLER_CODEC_H

#include "fdd-type-two-codebook.h"

#include <span>

namespace ns3::fddmimo
{

/**
 * Release 18 Enhanced Type II codec for predicted PMI: 3GPP TS 38.214, clause 5.2.2.2.10.
 *
 * One report contains the precoders of N4 equally spaced instants. The caller predicts the channel,
 * and selects and signals the rank. As in a PortCodec, a layer is the conjugate of its precoders.
 */
class DopplerCodec
{
  public:
    /// The layers of one instant, strongest first, each ports x sub-bands.
    using Layers = std::vector<ComplexMatrix>;

    /**
     * Construct a codec. `combination` is an allowed row of Table 5.2.2.2.10-1, and `instantCount`
     * (N4) is 1, 2, 4 or 8.
     */
    DopplerCodec(const ArrayLayout& ports,
                 uint32_t subbandCount,
                 uint32_t combination,
                 uint32_t instantCount);

    /// @return The codebook, which provides the dimensions and the maximum rank.
    const TypeTwoCodebook& GetCodebook() const;

    /**
     * @param instants Layers of the N4 instants, all of the same rank. Each column may have any
     *     scale and phase.
     * @return The report bits, excluding the rank.
     */
    BitVector Encode(std::span<const Layers> instants) const;

    /**
     * @return The N4 instants decoded from arbitrary `bits`. A column has unit norm, or is zero if
     *     its terms cancel.
     */
    std::vector<Layers> Decode(const BitVector& bits, uint32_t rank) const;

  private:
    TypeTwoCodebook m_codebook; ///< Codebook of the reports
};

} // namespace ns3::fddmimo

#endif // FDD_DOPPLER_CODEC_H
