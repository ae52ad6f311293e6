// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PORT_FEEDBACK_H
#define FDD_PORT_FEEDBACK_H

#include "fdd-port-codec.h"

#include "ns3/fdd-feedback-scheme.h"

namespace ns3::fddmimo
{

/// @return The channels of one layer as one matrix, ports x sub-bands.
ComplexMatrix ConvertToPortMatrix(const SubbandChannels& channels, Index layer = 0);

/**
 * Feedback on a cell's antenna ports, as in NR: the directions of each sub-band, and one wideband
 * gain.
 *
 * The codec encodes each layer's eigenvector of the noisy pilots. The quality field is the mean
 * gain of the pilots along the decoded directions. The error variance is measured by applying the
 * codec to random channels with the link's statistics.
 */
class PortFeedback : public FeedbackScheme
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    bool IsQuickToRenew() const override
    {
        return true;
    }

    /**
     * @return The codec for `ports` and `subbandCount`. Throws InvalidSetting if the codec does not
     *     support them.
     */
    std::shared_ptr<const PortCodec> GetCodec(const ArrayLayout& ports, uint32_t subbandCount);

    std::unique_ptr<FeedbackEncoder> CreateEncoder(const FeedbackContext& context) override;
    std::unique_ptr<FeedbackDecoder> CreateDecoder(const FeedbackContext& context) override;
    /**
     * @return 64. The value only indicates that reports are sent, because fixed ports need no
     *     dimension selector.
     */
    double GetNominalBits() const override;
    bool ServesSubbands() const override;
    bool ServesLayers() const override;
    bool SharesStatistics() const override;
    uint32_t GetMaxRank(const FeedbackContext& context) override;

  protected:
    /**
     * @return The codec of a link, which must use antenna ports. The default is GetCodec(). If the
     *     scheme has prediction horizons, the codec's input is the concatenated sub-bands of all
     *     horizons.
     */
    virtual std::shared_ptr<const PortCodec> GetLinkCodec(const FeedbackContext& context);

  private:
    /// @return A new codec.
    virtual std::shared_ptr<const PortCodec> CreateCodec(const ArrayLayout& ports,
                                                         uint32_t subbandCount) const = 0;

    std::shared_ptr<const PortCodec> m_codec; ///< Most recently created codec
    ArrayLayout m_portLayout;                 ///< Port layout of m_codec
    uint32_t m_subbandCount{0};               ///< Number of sub-bands of m_codec
};

} // namespace ns3::fddmimo

#endif // FDD_PORT_FEEDBACK_H
