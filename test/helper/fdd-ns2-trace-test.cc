// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/fdd-files.h"
#include "ns3/fdd-ns2-trace.h"

#include <format>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-ns2-trace");

/// @return A trace whose destination advances by `step` every `interval` s, at the stated `speed`.
std::string
MakeTrace(double step, double speed, int interval = 1, int recordCount = 40)
{
    std::string trace = "$node_(0) set X_ 11\n$node_(0) set Y_ 48\n";
    for (int record = 0; record < recordCount; ++record)
    {
        trace += std::format("$ns_ at {} \"$node_(0) setdest {} 48 {}\"\n",
                             record * interval,
                             11 + step * (record + 1),
                             speed);
    }
    return trace;
}

FDD_TEST(Ns2TraceReaderRejectsOtherUnitsAndFormats)
{
    const std::string path = CreateTempDirFilename("invalid.tcl");
    for (const auto& [trace, message] : std::vector<std::pair<std::string, std::string>>{
             {MakeTrace(15.0 / 74400, 15), "not in degrees"},
             {MakeTrace(0.008, 15, 1, 1), "not in degrees"},
             {MakeTrace(0.015, 15), "kilometres"},
             {MakeTrace(15, 54), "not in km/h"},
             {"<?xml version=\"1.0\"?>\n<fcd-export>\n</fcd-export>\n", "traceExporter.py"},
             {"\x1f\x8b\x08", "gunzip"}})
    {
        WriteFile(path, {trace});
        ExpectThrow(message, [&] { ReadNs2Trace(path); });
        ExpectThrow(message, [&] { ReadNs2Vehicles(path); });
    }
}

FDD_TEST(Ns2TraceReaderAcceptsSlowPausingAndParkedNodes)
{
    const std::string path = CreateTempDirFilename("valid.tcl");
    for (const auto& [step, speed, interval] : {std::tuple{15.0, 15.0, 1},
                                                {0.1, 0.1, 1},
                                                {10.0, 15.0, 1000},
                                                {50.0, 3.0, 60},
                                                {0.0, 0.0, 1}})
    {
        WriteFile(path, {MakeTrace(step, speed, interval)});
        ExpectNear(ReadNs2Trace(path).back().position.x, 11 + 40 * step, 1e-6, "last position");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
