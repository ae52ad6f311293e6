// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_FADING_CHECK_H
#define FDD_FADING_CHECK_H

#include "fdd-fading-model.h"

namespace ns3::fddmimo
{

/**
 * Detects scaling and conjugation errors in a custom FadingModel that would otherwise produce
 * plausible but wrong results.
 */
class FadingValidator
{
  public:
    /**
     * Validate a link's `channel` against its `covarianceFactor`. Throws InvalidSetting on a
     * mismatch.
     */
    void ValidateLink(const ComplexMatrix& channel, const ComplexMatrix& covarianceFactor);

    /// @return Whether enough links have been validated.
    bool IsDone() const;

  private:
    uint32_t m_linkCount{0}; ///< Number of links validated
    /// Accumulated log-likelihood ratio of the conjugated to the reported covariances
    double m_logLikelihoodRatio{0};
};

} // namespace ns3::fddmimo

#endif // FDD_FADING_CHECK_H
