// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RVQ_FEEDBACK_H
#define FDD_RVQ_FEEDBACK_H

#include "fdd-codebook-feedback.h"

#include <array>
#include <map>

namespace ns3::fddmimo
{

/**
 * Random vector quantisation of the whitened channel (Kang et al., eq. 14-19).
 *
 * Each link searches the cell's random codebook under a link-specific, uniformly random rotation.
 * Each link's codebook is therefore a random codebook, and the memory use is independent of the
 * number of users.
 */
class RvqFeedback : public CodebookFeedback
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

  private:
    CodebookMapping CreateMapping(const FeedbackContext& context, uint32_t bitCount) override;

    /// Codebooks in use, keyed by seed, bit count and dimension count.
    std::map<std::array<uint64_t, 3>, std::weak_ptr<const Codebook>> m_codebooks;
};

} // namespace ns3::fddmimo

#endif // FDD_RVQ_FEEDBACK_H
