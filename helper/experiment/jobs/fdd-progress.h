// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PROGRESS_H
#define FDD_PROGRESS_H

#include <chrono>
#include <string>

namespace ns3::fddmimo
{

/**
 * Prints the progress of a long computation to standard error every few seconds. Nothing is printed
 * in the first 2 s.
 */
class Progress
{
  public:
    /// Start timing a computation of `stepCount` equal steps. Each output line starts with `label`.
    Progress(std::string label, double stepCount);

    /// Record that `stepFraction` of the current step is complete.
    void Update(double stepFraction);

    /// Record that the current step is complete.
    void Advance();

    /// @return The wall-clock time since construction, in seconds.
    double GetSeconds() const;

  private:
    using Clock = std::chrono::steady_clock; ///< Monotonic wall clock

    std::string m_label;                         ///< Prefix of each output line
    double m_stepCount;                          ///< Total number of steps
    double m_completedStepCount{0};              ///< Number of completed steps
    Clock::time_point m_startTime{Clock::now()}; ///< Start time of the computation
    double m_nextReportSeconds{2}; ///< Elapsed time of the next output line, in seconds
};

} // namespace ns3::fddmimo

#endif // FDD_PROGRESS_H
