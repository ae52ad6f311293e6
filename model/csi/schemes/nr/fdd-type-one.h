// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_TYPE_ONE_H
#define FDD_TYPE_ONE_H

#include "fdd-beam-grid.h"

#include "ns3/fdd-port-feedback.h"

namespace ns3::fddmimo
{

/**
 * The Type I single-panel codebook for up to four layers: 3GPP TS 38.214, clause 5.2.2.2.1.
 *
 * A report contains i11, i12 and i13, then i2 of the even sub-bands and of the odd sub-bands, with
 * the widths and order of TS 38.212, Tables 6.3.1.1.2-1 and 6.3.1.1.2-11. The encoder maximises the
 * captured power: the sum of |w^H x|^2 over the precoder columns w, the layers x and the sub-bands.
 * It breaks ties in favour of the precoder whose column order best matches the layer order.
 */
class TypeOneCodec : public PortCodec
{
  public:
    /**
     * The indices i11, i12, i13 and i2. An index that is absent from the report has the single
     * value 0.
     */
    using Indices = std::array<uint32_t, 4>;

    /// Construct a codec. `mode` is the codebookMode, 1 or 2.
    TypeOneCodec(const ArrayLayout& ports, uint32_t subbandCount, uint32_t mode);

    /// @return The number of values of each index.
    Indices GetIndexSizes(uint32_t rank) const;

    /// @return sqrt(rank) W, which has unit columns, by Table 5.2.2.2.1-1 or -5 to -8.
    ComplexMatrix GetPrecoder(const Indices& indices, uint32_t rank) const;

    BitVector Encode(const ComplexMatrix& channel) const override;
    ComplexMatrix Decode(const BitVector& bits) const override;
    /// @return 2 for two ports, otherwise 4.
    uint32_t GetMaxRank() const override;
    BitVector EncodeLayers(std::span<const ComplexMatrix> layers) const override;
    std::vector<ComplexMatrix> DecodeLayers(const BitVector& bits, uint32_t rank) const override;

  private:
    /// One column of a precoder: [v; phi_n v].
    struct PrecoderColumn
    {
        uint16_t beam;    ///< Index of the beam v in PrecoderTable::grid
        uint16_t coPhase; ///< Co-phasing index n, 0 to 3
    };

    /**
     * The precoders of one rank. A wideband index enumerates (i11, i12, i13), with i13 varying
     * fastest.
     */
    struct PrecoderTable
    {
        uint32_t rank; ///< Number of columns of a precoder
        BeamGrid grid; ///< Beam grid of the precoders
        Indices sizes; ///< Number of values of each index
        /// Precoder columns, ordered by wideband index, then i2, then layer
        std::vector<PrecoderColumn> columns;

        /// @return The columns of one precoder.
        std::span<const PrecoderColumn> GetColumns(uint32_t widebandIndex, uint32_t i2) const
        {
            return {columns.data() + (widebandIndex * sizes[3] + i2) * rank, rank};
        }
    };

    /// @return The precoder table for `rank` and the codebookMode `mode`.
    static PrecoderTable CreateTable(const BeamGrid& grid, uint32_t rank, uint32_t mode);

    /// @return The captured power for each wideband index, with the best i2 in each sub-band.
    static Eigen::ArrayXf ComputeCapturedPowers(const PrecoderTable& table,
                                                std::span<const BandMatrix> idealPrecoders);

    /**
     * Set `i2Indices` to the i2 of each sub-band that maximises the captured power, with ties
     * broken by the column order.
     *
     * @return The sum of the scores of the selected indices.
     */
    static float SelectI2(const PrecoderTable& table,
                          std::span<const BandMatrix> idealPrecoders,
                          uint32_t widebandIndex,
                          std::vector<uint32_t>& i2Indices);

    /**
     * @return The precoder table for `rank`. Throws InvalidSetting if the ports do not support that
     *     rank.
     */
    const PrecoderTable& GetTable(size_t rank) const;

    uint32_t m_portCount;                 ///< Number of ports P
    std::vector<PrecoderTable> m_tables;  ///< Precoder tables, indexed by rank - 1
    std::vector<uint32_t> m_subbandOrder; ///< Sub-band indices in report order
};

/// NR Type I feedback, using TypeOneCodec.
class TypeOneFeedback : public PortFeedback
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

  private:
    std::shared_ptr<const PortCodec> CreateCodec(const ArrayLayout& ports,
                                                 uint32_t subbandCount) const override;

    uint32_t m_mode{0}; ///< Attribute CodebookMode
};

} // namespace ns3::fddmimo

#endif // FDD_TYPE_ONE_H
