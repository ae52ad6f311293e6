// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/config.h"
#include "ns3/csv-reader.h"
#include "ns3/fdd-parse.h"
#include "ns3/rng-seed-manager.h"
#include "ns3/simulator.h"

#include <cmath>
#include <cstdlib>

namespace ns3::fddmimo::test
{

std::vector<double>
ReferenceRow::GetNumbers(const std::string& columnName) const
{
    std::vector<double> numbers;
    for (const std::string& item : SplitList(columnName, cells.at(columnName)))
    {
        numbers.push_back(ParseNumber(columnName, item));
    }
    return numbers;
}

double
ReferenceRow::GetNumber(const std::string& columnName) const
{
    return ParseNumber(columnName, cells.at(columnName));
}

Case::Case(const std::string& name)
    : TestCase(name)
{
}

void
Case::DoSetup()
{
    RngSeedManager::SetSeed(1);
    const char* run = std::getenv("FDD_MIMO_TEST_RUN");
    RngSeedManager::SetRun(run ? ParseCount("FDD_MIMO_TEST_RUN", run, 1e6) : 1);
    RngSeedManager::ResetNextStreamIndex();
}

void
Case::DoTeardown()
{
    Simulator::Destroy();
    Config::Reset();
}

void
Case::ExpectTrue(bool condition, const std::string& description, SourceLocation location)
{
    if (!condition)
    {
        ReportTestFailure("",
                          "",
                          "",
                          description,
                          location.file_name(),
                          static_cast<int32_t>(location.line()));
    }
}

void
Case::ExpectWithin(double actual,
                   double min,
                   double max,
                   const std::string& description,
                   SourceLocation location)
{
    if (!(actual >= min && actual <= max))
    {
        ExpectTrue(false,
                   Concatenate(description, ": ", actual, ", expected from ", min, " to ", max),
                   location);
    }
}

void
Case::ExpectAtLeast(double actual,
                    double min,
                    const std::string& description,
                    SourceLocation location)
{
    ExpectTrue(std::isfinite(actual) && actual >= min,
               Concatenate(description, ": ", actual, ", expected at least ", min),
               location);
}

void
Case::ExpectNear(double actual,
                 double expected,
                 double tolerance,
                 const std::string& description,
                 SourceLocation location)
{
    ExpectTrue(std::isfinite(tolerance), description + ": the tolerance is not finite", location);
    ExpectWithin(actual, expected - tolerance, expected + tolerance, description, location);
}

void
Case::ExpectThrow(const std::string& expectedMessage,
                  const std::function<void()>& action,
                  SourceLocation location)
{
    std::string actualMessage = "no exception";
    try
    {
        action();
    }
    catch (const InvalidSetting& error)
    {
        actualMessage = error.what();
    }
    ExpectTrue(actualMessage.contains(expectedMessage),
               Concatenate("expected InvalidSetting containing '",
                           expectedMessage,
                           "', got: ",
                           actualMessage),
               location);
}

std::vector<ReferenceRow>
Case::ReadReference(const std::string& fileName)
{
    SetDataDir(NS_TEST_SOURCEDIR);
    CsvReader reader(CreateDataDirFilename("reference/" + fileName));
    std::vector<std::string> columnNames;
    std::vector<ReferenceRow> rows;
    while (reader.FetchNextRow())
    {
        std::vector<std::string> cells(std::max(reader.ColumnCount(), columnNames.size()));
        for (size_t i = 0; i < reader.ColumnCount(); ++i)
        {
            reader.GetValue(i, cells[i]);
        }
        if (columnNames.empty())
        {
            columnNames = cells;
        }
        else if (!reader.IsBlankRow())
        {
            ReferenceRow& row = rows.emplace_back();
            for (size_t i = 0; i < columnNames.size(); ++i)
            {
                row.cells[columnNames[i]] = cells[i];
            }
        }
    }
    ExpectTrue(!rows.empty(), fileName + " has no data rows");
    return rows;
}

bool
Suite::AddCase(TestCase* testCase, TestCase::Duration duration)
{
    AddTestCase(testCase, duration);
    return true;
}

} // namespace ns3::fddmimo::test
