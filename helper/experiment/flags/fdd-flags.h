// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_FLAGS_H
#define FDD_FLAGS_H

#include "ns3/command-line.h"
#include "ns3/fdd-output-file.h"
#include "ns3/fdd-result-row.h"
#include "ns3/nstime.h"

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace ns3::fddmimo
{

/// Access mode of the file that a flag names.
enum class FileUse : uint8_t
{
    READ,  ///< Input file; the value may also be a list, or a keyword that names no file
    WRITE, ///< Output file that is written once; --csv=- selects standard output instead
    /// One output file per point; in a sweep, its name gets the suffix -row1, -row2, etc.
    WRITE_EACH,
};

/**
 * One point of a parameter sweep: a single value for every flag. Each getter throws InvalidSetting,
 * with the flag name in the message, if the value is invalid.
 */
class Point
{
  public:
    /// @return Whether the program defines `flag`.
    bool HasFlag(const std::string& flag) const;

    /// @return Whether `flag` is set on the command line.
    bool IsGiven(const std::string& flag) const;

    /// @return Whether `flag` is set, or has a default of its own or from a linked attribute.
    bool HasValue(const std::string& flag) const;

    /// @return The unparsed value of `flag`, or its default.
    const std::string& GetText(const std::string& flag) const;

    /// @return The value of `flag` as a finite number.
    double GetNumber(const std::string& flag) const;

    /// @return The value of `flag` as an integer from `minValue` to `maxValue`.
    uint64_t GetCount(const std::string& flag, double minValue, double maxValue) const;

    /// @return The value of `flag` as a time. A nonzero value requires a unit.
    Time GetTime(const std::string& flag) const;

    /// @return The value of `flag` in lower case, which must be one of `allowedValues`.
    std::string GetWord(const std::string& flag,
                        const std::vector<std::string>& allowedValues) const;

    /// @return The value of the Boolean `flag`; true if it is set without a value.
    bool GetSwitch(const std::string& flag) const;

    /// @return The items of a list-valued `flag` that is not swept.
    std::vector<std::string> GetItems(const std::string& flag) const;

    /// @return A copy of this point in which `flag` is set to `text`.
    Point With(const std::string& flag, const std::string& text) const;

    /**
     * @return A copy of this point with `text` as the default of `flag`, if that has no value.
     *     IsGiven() is unaffected.
     */
    Point WithFallback(const std::string& flag, const std::string& text) const;

    /// @return `row` with a setting column for each swept flag of Flags::AddNumber().
    ResultRow Label(ResultRow row) const;

    /// @return The files named by the flags and by the command-line attributes.
    std::vector<NamedFile> ListFiles() const;

  private:
    friend class Flags;

    /// The value and the properties of one flag.
    struct FlagValue
    {
        std::string text;  ///< Unparsed value
        bool isSet{false}; ///< True if set explicitly; false for a default
        /// Unit suffix of the column; set only if Label() adds a column for the flag
        std::optional<std::string> unit{};
        std::optional<FileUse> fileUse{}; ///< Access mode; set only if the flag names files
    };

    std::map<std::string, FlagValue> m_values; ///< Values, keyed by flag name
    std::vector<NamedFile> m_attributeFiles;   ///< Files named by command-line attributes
};

/**
 * Command-line parser based on ns3::CommandLine. It expands list-valued flags into one Point per
 * combination of values.
 */
class Flags
{
  public:
    /// Create a parser for the program whose __FILE__ is `file`, with the description `usage`.
    Flags(const std::string& file, const std::string& usage);

    /// Add a flag that takes a single value.
    void Add(const std::string& flag,
             const std::string& help,
             const std::string& defaultValue = "");

    /**
     * Add a sweep flag, which accepts a list and yields one row per value. The program must add the
     * corresponding column.
     */
    void AddSweep(const std::string& flag,
                  const std::string& help,
                  const std::string& defaultValue = "");

    /**
     * Add a numeric sweep flag, whose column Point::Label() adds. The column is named after `flag`
     * and `unit`, as in load_mbps. If `unit` is s or ms, the value is parsed as a time.
     */
    void AddNumber(const std::string& flag,
                   const std::string& help,
                   const std::string& defaultValue = "",
                   const std::string& unit = "");

    /**
     * Add a flag that names a file. An output file must differ from all other input and output
     * files.
     */
    void AddFile(const std::string& flag, const std::string& help, FileUse fileUse);

    /// Declare that the value of `flag` may also be the path of an input file.
    void AllowFile(const std::string& flag);

    /// Replace the help and the default of an existing `flag`. A sweep flag remains one.
    void Redefine(const std::string& flag,
                  const std::string& help,
                  const std::string& defaultValue = "");

    /// Remove `flag` from the help and the command line. Its default remains in effect.
    void Withdraw(const std::string& flag);

    /// Reject `attribute` on the command line, with `reason` in the error message.
    void Forbid(const std::string& attribute, const std::string& reason);

    /**
     * Link `flag` to `attribute`, such as ns3::Type::Attribute: unless the flag is set, it takes
     * the attribute's overridden default.
     */
    void Follow(const std::string& flag, const std::string& attribute);

    /**
     * Add a preset: setting `flag` to `value`, as in --figure=6, applies `defaults` to other flags.
     */
    void AddPreset(const std::string& flag,
                   const std::string& value,
                   const std::map<std::string, std::string>& defaults);

    /**
     * @return The command line that reproduces `point`: the program name, the explicitly set flags
     *     except `omittedFlags`, RngSeed and RngRun.
     */
    std::string GetCommand(const Point& point, const std::vector<std::string>& omittedFlags) const;

    /**
     * @return One point per combination of values. The first flag on the command line varies
     *     slowest.
     */
    std::vector<Point> Parse(int argc, char** argv);

  private:
    /// Validate the arguments on which ns3::CommandLine would abort, then parse all arguments.
    void ReadArguments(int argc, char** argv);

    /// Assign each unset flag its default from a preset or a linked attribute.
    void ApplyDefaults();

    /// @return The Cartesian product of the value lists of the sweep flags.
    std::vector<Point> ExpandSweeps();

    /// Flag names and help texts, in order of definition
    std::vector<std::pair<std::string, std::string>> m_helpEntries;
    /// Rejection reasons, keyed by attribute
    std::map<std::string, std::string> m_forbiddenAttributes;
    CommandLine m_commandLine;                 ///< Underlying ns-3 parser
    Point m_point;                             ///< Flag values before sweep expansion
    std::vector<std::string> m_sweepFlags;     ///< Names of the sweep flags
    std::vector<std::string> m_specifiedFlags; ///< Set flags, in command-line order
    /// Linked attributes, keyed by flag name
    std::multimap<std::string, std::string> m_linkedAttributes;

    /// Preset defaults, keyed by preset flag, preset value and target flag.
    std::map<std::string, std::map<std::string, std::map<std::string, std::string>>> m_presets;
};

/**
 * Run a program's `body`. @return 0 on success, or 1 after printing an InvalidSetting message or an
 * output error to standard error.
 */
int RunProgram(const std::function<void()>& body);

} // namespace ns3::fddmimo

#endif // FDD_FLAGS_H
