// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-progress.h"

#include <algorithm>
#include <cmath>
#include <iostream>

namespace ns3::fddmimo
{

Progress::Progress(std::string label, double stepCount)
    : m_label(std::move(label)),
      m_stepCount(stepCount)
{
}

void
Progress::Update(double stepFraction)
{
    const double elapsedSeconds = GetSeconds();
    const double completedFraction = (m_completedStepCount + stepFraction) / m_stepCount;
    if (elapsedSeconds >= m_nextReportSeconds && completedFraction > 0 && completedFraction < 1)
    {
        std::cerr << m_label << ": " << std::lround(100 * completedFraction) << "%, about "
                  << std::lround(elapsedSeconds * (1 - completedFraction) / completedFraction)
                  << " s remaining\n";
        m_nextReportSeconds = elapsedSeconds + std::clamp(elapsedSeconds / 4, 2.0, 30.0);
    }
}

double
Progress::GetSeconds() const
{
    return std::chrono::duration<double>(Clock::now() - m_startTime).count();
}

void
Progress::Advance()
{
    ++m_completedStepCount;
    Update(0);
}

} // namespace ns3::fddmimo
