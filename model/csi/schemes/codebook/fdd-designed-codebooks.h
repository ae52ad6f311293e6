// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_DESIGNED_CODEBOOKS_H
#define FDD_DESIGNED_CODEBOOKS_H

#include "fdd-codebook-feedback.h"

#include "ns3/fdd-memo.h"

namespace ns3::fddmimo
{

/**
 * Feedback with a line packing from PackLines(), which is independent of the statistics and
 * randomly rotated for each link.
 */
class GrassmannianFeedback : public CodebookFeedback
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

  private:
    CodebookMapping CreateMapping(const FeedbackContext& context, uint32_t bitCount) override;
};

/// Codeword i is exp(j 2 pi p i / 2^B) over the ports p: beams of a linear array.
class DftFeedback : public CodebookFeedback
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

  private:
    CodebookMapping CreateMapping(const FeedbackContext& context, uint32_t bitCount) override;
};

/**
 * Feedback with a codebook from TrainLloyd() for the link's statistics and pilots. The codeword is
 * selected using E[H^H H | pilots].
 */
class LloydFeedback : public CodebookFeedback
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    bool IsQuickToRenew() const override
    {
        return false;
    }

  private:
    CodebookMapping CreateMapping(const FeedbackContext& context, uint32_t bitCount) override;

    /**
     * @return A mapping whose codebook is over the ports and trained on the file named by the
     *     attribute Samples.
     */
    CodebookMapping CreateMappingFromSamples(const FeedbackContext& context, uint32_t bitCount);

    std::string m_samplesPath; ///< Attribute Samples
    /// Codebooks trained on that file, keyed by port, antenna and bit count
    Memo<Codebook> m_trainedCodebooks;
};

} // namespace ns3::fddmimo

#endif // FDD_DESIGNED_CODEBOOKS_H
