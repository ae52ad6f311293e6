// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_DESIGN_STEPS_H
#define FDD_DESIGN_STEPS_H

#include <generator>
#include <optional>
#include <utility>

// In a unity build, GCC warns of each coroutine that has a variable of a local type.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif

namespace ns3::fddmimo
{

/**
 * A coroutine that computes part of a cell's design, so that a large cell can spread the work over
 * several slots. It yields the work done since the previous yield, in units of about one estimate
 * of a user's covariance. Its arguments must outlive it.
 */
using DesignSteps = std::generator<double>;

/// The work of a few products with one user's covariance factor.
constexpr double USER_STEP_WORK = 0.25;

/// Run all `steps` now.
inline void
RunAllSteps(DesignSteps steps)
{
    for ([[maybe_unused]] const double work : steps)
    {
    }
}

/// Runs DesignSteps a part at a time.
class DesignJob
{
  public:
    /// Store `steps`, without starting them.
    explicit DesignJob(DesignSteps steps)
        : m_steps(std::move(steps))
    {
    }

    /// Run steps until their work reaches `maxWork`. @return Whether all steps are done.
    bool RunSteps(double maxWork)
    {
        double work = 0;
        while (work < maxWork)
        {
            m_position ? void(++*m_position) : void(m_position.emplace(m_steps.begin()));
            if (*m_position == m_steps.end())
            {
                return true;
            }
            work += **m_position;
        }
        return false;
    }

  private:
    DesignSteps m_steps; ///< The coroutine
    /// Position of the latest yield; empty before the first
    std::optional<std::ranges::iterator_t<DesignSteps>> m_position;
};

} // namespace ns3::fddmimo

#endif // FDD_DESIGN_STEPS_H
