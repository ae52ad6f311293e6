// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_TEST_H
#define FDD_TEST_H

#include "ns3/fdd-require.h"
#include "ns3/object-factory.h"
#include "ns3/test.h"

#include <functional>
#include <map>
#include <source_location>
#include <string>
#include <vector>

namespace ns3::fddmimo::test
{

/// Tolerance of statistical checks, in standard errors (false-alarm probability 1 in 150,000).
constexpr double TOLERANCE_SIGMAS = 4.5;

/// One row of a CSV file in test/reference.
struct ReferenceRow
{
    std::map<std::string, std::string> cells; ///< Text of each cell, keyed by column name

    /// @return The list of numbers in the cell of column `columnName`.
    std::vector<double> GetNumbers(const std::string& columnName) const;

    /// @return The single number in the cell of column `columnName`.
    double GetNumber(const std::string& columnName) const;
};

/// Test case base class that provides assertions as member functions instead of macros.
class Case : public TestCase
{
  public:
    explicit Case(const std::string& name);

  protected:
    using SourceLocation = std::source_location; ///< File and line of an assertion

    /// Report a failure unless `condition` is true.
    void ExpectTrue(bool condition,
                    const std::string& description,
                    SourceLocation location = SourceLocation::current());

    /// Report a failure unless min <= actual <= max.
    void ExpectWithin(double actual,
                      double min,
                      double max,
                      const std::string& description,
                      SourceLocation location = SourceLocation::current());

    /// Report a failure unless `actual` is finite and actual >= min.
    void ExpectAtLeast(double actual,
                       double min,
                       const std::string& description,
                       SourceLocation location = SourceLocation::current());

    /// Report a failure unless |actual - expected| <= tolerance.
    void ExpectNear(double actual,
                    double expected,
                    double tolerance,
                    const std::string& description,
                    SourceLocation location = SourceLocation::current());

    /// Report a failure unless actual == expected.
    template <typename Actual, typename Expected>
    void ExpectEqual(const Actual& actual,
                     const Expected& expected,
                     const std::string& description,
                     SourceLocation location = SourceLocation::current())
    {
        ExpectTrue(actual == static_cast<Actual>(expected),
                   Concatenate(description, ": ", actual, ", expected ", expected),
                   location);
    }

    /**
     * Report a failure unless `action` throws InvalidSetting whose message has the substring
     * `expectedMessage`.
     */
    void ExpectThrow(const std::string& expectedMessage,
                     const std::function<void()>& action,
                     SourceLocation location = SourceLocation::current());

    /// @return The data rows of the CSV file test/reference/`fileName`.
    std::vector<ReferenceRow> ReadReference(const std::string& fileName);

  private:
    void DoSetup() override;
    void DoTeardown() override;
};

/// Test suite in which cases register themselves during static initialisation.
class Suite : public TestSuite
{
  public:
    using TestSuite::TestSuite;

    /// Register `testCase` and take ownership of it. @return True, for use in a static initialiser.
    bool AddCase(TestCase* testCase, TestCase::Duration duration = TestCase::Duration::QUICK);
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
/// Define and register a test case in the file's `g_suite`. The test body follows the macro.
#define FDD_TEST(Name)                                                                             \
    class Name : public Case                                                                       \
    {                                                                                              \
        using Case::Case;                                                                          \
        void DoRun() override;                                                                     \
    };                                                                                             \
    const bool g_added##Name = g_suite.AddCase(new Name(#Name));                                   \
    void Name::DoRun()
// NOLINTEND(bugprone-macro-parentheses)

} // namespace ns3::fddmimo::test

#endif // FDD_TEST_H
