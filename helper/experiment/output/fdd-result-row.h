// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RESULT_ROW_H
#define FDD_RESULT_ROW_H

#include "ns3/fdd-statistics.h"

#include <optional>
#include <string>
#include <vector>

namespace ns3::fddmimo
{

constexpr const char* HALF_WIDTH_UNIT = "+-95%"; ///< The unit of a column of half-widths
constexpr const char* BOUND_UNIT = "95%";        ///< The unit of a column of interval bounds

/// One row of results: the setting columns, followed by the measured columns.
class ResultRow
{
  public:
    /// The value of one column.
    struct Field
    {
        std::string column; ///< Column name in the CSV header
        std::string unit;   ///< Unit for the table and the plot; may be empty
        std::string text;   ///< Formatted value; empty if nothing was measured
        bool isSetting;     ///< True for a setting, false for a result
        bool isNumeric;     ///< Whether `text` is one number
        /// Whether this is the missing interval of a measured value
        bool isMissingInterval{false};
    };

    /// Add a numeric setting.
    ResultRow& Setting(const std::string& column,
                       std::optional<double> value,
                       const std::string& unit = "");

    /// Add a string setting.
    ResultRow& SettingWord(const std::string& column, const std::string& text);

    /// Add a numeric result, rounded to five significant digits, or to an integer from 10,000 up.
    ResultRow& Result(const std::string& column,
                      std::optional<double> value,
                      const std::string& unit = "");

    /// Add a measured mean, and a column for its half-width, which is empty if that is infinite.
    ResultRow& ResultWithInterval(const std::string& column,
                                  const std::string& halfWidthColumn,
                                  std::optional<Estimate> estimate,
                                  const std::string& unit = "");

    /// Add the columns `column`_low and `column`_high, with the 95% interval of the result
    /// `column`.
    ResultRow& AddIntervalBounds(const std::string& column,
                                 std::optional<ConfidenceInterval> interval);

    /// Add a string result.
    ResultRow& ResultWord(const std::string& column, const std::string& text);

    /// Add a result that is a space-separated list of `values`.
    ResultRow& ResultList(const std::string& column, const std::vector<uint32_t>& values);

    /// @return The fields, in column order.
    const std::vector<Field>& GetFields() const;

    /// @return The field of `column`, or null if there is none.
    const Field* FindField(const std::string& column) const;

    /// @return A copy with all settings, and only the results named in `columns`.
    ResultRow SelectResults(const std::vector<std::string>& columns) const;

  private:
    std::vector<Field> m_fields; ///< Fields, in column order
};

/// @return The names of the setting columns whose values differ between `rows`.
std::vector<std::string> FindVaryingSettings(const std::vector<ResultRow>& rows);

} // namespace ns3::fddmimo

#endif // FDD_RESULT_ROW_H
