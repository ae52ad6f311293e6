// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_WARNING_H
#define FDD_WARNING_H

#include "ns3/fdd-workers.h"
#include "ns3/traced-callback.h"

#include <iostream>
#include <string>

namespace ns3::fddmimo
{

/// A trace source of warnings that a scheme's results may be invalid.
using WarningTrace = TracedCallback<const std::string&>;

/// The signature of a WarningTrace sink.
using WarningCallback = void (*)(const std::string& warning);

/**
 * Fire `trace`. Without a sink, write `warning` to standard error, because optimised builds have no
 * logging.
 */
inline void
EmitWarning(const WarningTrace& trace, const std::string& warning)
{
    InOrder([&trace, warning] {
        if (trace.IsEmpty())
        {
            std::cerr << "warning: " << warning << "\n";
        }
        trace(warning);
    });
}

} // namespace ns3::fddmimo

#endif // FDD_WARNING_H
