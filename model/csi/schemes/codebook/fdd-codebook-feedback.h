// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CODEBOOK_FEEDBACK_H
#define FDD_CODEBOOK_FEEDBACK_H

#include "ns3/fdd-feedback-scheme.h"

namespace ns3::fddmimo
{

class Codebook;

/**
 * Feedback by LMMSE estimation and a codebook search.
 *
 * The report bits are the index of the codeword c that maximises the sum of |c^H z|^2 over the
 * receive antennas, where z is the estimate in the codebook's coordinates. The quality field is
 * that gain, quantised. A subclass supplies the codebook and the coordinates.
 */
class CodebookFeedback : public FeedbackScheme
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    bool IsQuickToRenew() const override
    {
        return true;
    }

    std::unique_ptr<FeedbackEncoder> CreateEncoder(const FeedbackContext& context) override;
    std::unique_ptr<FeedbackDecoder> CreateDecoder(const FeedbackContext& context) override;
    double GetNominalBits() const override;

    /// A codebook and the linear maps to and from its coordinates.
    struct CodebookMapping
    {
        std::shared_ptr<const Codebook> codebook; ///< Codebook of 2^B codewords
        ComplexMatrix whiteToCodebook; ///< z = whiteToCodebook w, where w is the whitened channel
        ComplexMatrix codebookToPorts; ///< h = codebookToPorts z
        /// Whether the expected estimation error is added to the codeword gains
        bool usesPosteriorGain{false};
    };

    /// @return An encoder for `mapping`, whose codebook has 2^bitCount codewords.
    static std::unique_ptr<FeedbackEncoder> CreateCodebookEncoder(const FeedbackContext& context,
                                                                  CodebookMapping mapping,
                                                                  uint32_t bitCount);

    /// @return The decoder that matches CreateCodebookEncoder().
    static std::unique_ptr<FeedbackDecoder> CreateCodebookDecoder(const FeedbackContext& context,
                                                                  CodebookMapping mapping,
                                                                  uint32_t bitCount);

  protected:
    /**
     * @return The codebook mapping of a link. Calls with equal arguments must return equal
     *     mappings.
     */
    virtual CodebookMapping CreateMapping(const FeedbackContext& context, uint32_t bitCount) = 0;

    /// @return A uniformly random rotation of the eigenmodes, determined by `context.linkSeed`.
    static ComplexMatrix DrawRotation(const FeedbackContext& context);

    /**
     * @return `tid`, the TypeId of a subclass, with its parent, group name and the attribute Bits
     *     added.
     */
    static TypeId AddBitsAttribute(TypeId tid);

  private:
    uint32_t m_bitCount{0}; ///< Attribute Bits
};

} // namespace ns3::fddmimo

#endif // FDD_CODEBOOK_FEEDBACK_H
