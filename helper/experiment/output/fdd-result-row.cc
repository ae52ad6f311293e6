// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-result-row.h"

#include "ns3/fdd-require.h"

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace ns3::fddmimo
{

ResultRow&
ResultRow::Setting(const std::string& column, std::optional<double> value, const std::string& unit)
{
    m_fields.insert(std::ranges::find(m_fields, false, &Field::isSetting),
                    {column,
                     unit,
                     value ? Concatenate(std::setprecision(12), *value) : "",
                     true,
                     value.has_value()});
    return *this;
}

ResultRow&
ResultRow::SettingWord(const std::string& column, const std::string& text)
{
    m_fields.push_back({column, "", text, true, false});
    return *this;
}

ResultRow&
ResultRow::Result(const std::string& column, std::optional<double> value, const std::string& unit)
{
    std::string text;
    if (value)
    {
        text = std::abs(*value) >= 1e4 ? Concatenate(std::fixed, std::setprecision(0), *value)
                                       : Concatenate(std::setprecision(5), *value);
    }
    m_fields.push_back({column, unit, text, false, value.has_value()});
    return *this;
}

ResultRow&
ResultRow::ResultWithInterval(const std::string& column,
                              const std::string& halfWidthColumn,
                              std::optional<Estimate> estimate,
                              const std::string& unit)
{
    const bool isBounded = estimate && std::isfinite(estimate->halfWidth);
    Result(column, estimate ? std::optional(estimate->mean) : std::nullopt, unit);
    Result(halfWidthColumn,
           isBounded ? std::optional(estimate->halfWidth) : std::nullopt,
           HALF_WIDTH_UNIT);
    m_fields.back().isMissingInterval = estimate && !isBounded;
    return *this;
}

ResultRow&
ResultRow::AddIntervalBounds(const std::string& column, std::optional<ConfidenceInterval> interval)
{
    const Field* resultField = FindField(column);
    const bool isMissing = resultField && resultField->isNumeric && !interval;
    for (const auto& [suffix, bound] : {std::pair{"_low", &ConfidenceInterval::lowerBound},
                                        {"_high", &ConfidenceInterval::upperBound}})
    {
        Result(column + suffix,
               interval ? std::optional((*interval).*bound) : std::nullopt,
               BOUND_UNIT);
        m_fields.back().isMissingInterval = isMissing;
    }
    return *this;
}

ResultRow&
ResultRow::ResultWord(const std::string& column, const std::string& text)
{
    m_fields.push_back({column, "", text, false, false});
    return *this;
}

ResultRow&
ResultRow::ResultList(const std::string& column, const std::vector<uint32_t>& values)
{
    std::string text;
    for (const uint32_t value : values)
    {
        text += Concatenate(text.empty() ? "" : " ", value);
    }
    return ResultWord(column, text);
}

const std::vector<ResultRow::Field>&
ResultRow::GetFields() const
{
    return m_fields;
}

const ResultRow::Field*
ResultRow::FindField(const std::string& column) const
{
    const auto fieldIt = std::ranges::find(m_fields, column, &Field::column);
    return fieldIt == m_fields.end() ? nullptr : &*fieldIt;
}

ResultRow
ResultRow::SelectResults(const std::vector<std::string>& columns) const
{
    ResultRow row;
    std::ranges::copy_if(m_fields, std::back_inserter(row.m_fields), [&](const Field& field) {
        return field.isSetting || std::ranges::contains(columns, field.column);
    });
    return row;
}

std::vector<std::string>
FindVaryingSettings(const std::vector<ResultRow>& rows)
{
    std::vector<std::string> columns;
    for (const auto& field : rows.at(0).GetFields())
    {
        const auto hasDifferentValue = [&](const ResultRow& row) {
            return row.FindField(field.column)->text != field.text;
        };
        if (field.isSetting && std::ranges::any_of(rows, hasDifferentValue))
        {
            columns.push_back(field.column);
        }
    }
    return columns;
}

} // namespace ns3::fddmimo
