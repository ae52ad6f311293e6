// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-records.h"

#include <array>

namespace ns3::fddmimo
{

std::ostream&
operator<<(std::ostream& stream, ReportEvent event)
{
    constexpr std::array
        NAMES{"made", "applied", "corrupted", "lost", "undecodable", "superseded", "outdated"};
    return stream << NAMES.at(static_cast<size_t>(event));
}

std::ostream&
operator<<(std::ostream& stream, DropReason reason)
{
    constexpr std::array NAMES{"queue full",
                               "larger than the MTU",
                               "unknown destination",
                               "HARQ exhausted",
                               "link down"};
    return stream << NAMES.at(static_cast<size_t>(reason));
}

} // namespace ns3::fddmimo
