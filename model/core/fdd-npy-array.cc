// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-npy-array.h"

#include "fdd-parse.h"
#include "fdd-require.h"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <numeric>
#include <sys/mman.h>
#include <unistd.h>

namespace ns3::fddmimo
{

namespace
{

template <typename Number>
Number
LoadNumber(const char* address, bool isByteSwapped)
{
    std::array<char, sizeof(Number)> bytes{};
    std::memcpy(bytes.data(), address, sizeof(Number));
    if (isByteSwapped)
    {
        std::ranges::reverse(bytes);
    }
    return std::bit_cast<Number>(bytes);
}

/**
 * @return The text between the first `startDelimiter` and the next `endDelimiter`, or an empty
 *     string if `startDelimiter` is absent.
 */
std::string
ExtractDelimitedText(const std::string& text, const std::string& startDelimiter, char endDelimiter)
{
    const size_t delimiterIndex = text.find(startDelimiter);
    const size_t startIndex =
        delimiterIndex == std::string::npos ? text.size() : delimiterIndex + startDelimiter.size();
    return text.substr(startIndex, text.find(endDelimiter, startIndex) - startIndex);
}

/// @return How to convert the file `path`, which starts with `bytes`, to the .npy format.
std::string
SuggestNpyConversion(const std::string& path, std::string_view bytes)
{
    if (bytes.starts_with("MATLAB") || boost::iends_with(path, ".mat"))
    {
        return "convert a MATLAB file with numpy.save(path, scipy.io.loadmat(file)[name]), or read "
               "version 7.3 with h5py";
    }
    if (boost::iends_with(path, ".pt"))
    {
        return "convert a PyTorch tensor with numpy.save(path, torch.load(file).numpy())";
    }
    return bytes.starts_with("PK")
               ? "extract one array of an .npz archive with numpy.save(path, "
                 "numpy.load(file)[name])"
               : "load the array in Python, and write it with numpy.save(path, array)";
}

} // namespace

NpyArray::NpyArray(const std::string& path)
    : m_path(path)
{
    std::error_code error;
    const uint64_t fileSize = std::filesystem::file_size(path, error);
    Require(!error, "'", path, "' cannot be read: ", error.message());
    constexpr uint64_t MAX_PREAMBLE_SIZE = 12;
    Require(fileSize > MAX_PREAMBLE_SIZE,
            "'",
            path,
            "' is not a .npy file: it has ",
            fileSize,
            " bytes; ",
            SuggestNpyConversion(path, ""));

    const int fileDescriptor = open(path.c_str(), O_RDONLY);
    Require(fileDescriptor >= 0, "'", path, "' cannot be read: ", std::strerror(errno));
    void* mappedAddress = mmap(nullptr, fileSize, PROT_READ, MAP_SHARED, fileDescriptor, 0);
    const int mmapErrno = errno;
    close(fileDescriptor);
    Require(mappedAddress != MAP_FAILED,
            "'",
            path,
            "' cannot be mapped: ",
            std::strerror(mmapErrno));
    m_mapping = {static_cast<const char*>(mappedAddress),
                 [=](const char*) { munmap(mappedAddress, fileSize); }};

    // The header length field has two bytes in format version 1, and four in versions 2 and 3.
    const std::string_view bytes(m_mapping.get(), fileSize);
    Require(bytes.starts_with("\x93NUMPY") && bytes[6] >= 1 && bytes[6] <= 3,
            "'",
            path,
            "' is not a .npy file; ",
            SuggestNpyConversion(path, bytes));
    constexpr bool IS_BIG_ENDIAN = std::endian::native == std::endian::big;
    const uint64_t preambleSize = bytes[6] == 1 ? 10 : MAX_PREAMBLE_SIZE;
    const uint64_t headerSize = bytes[6] == 1 ? LoadNumber<uint16_t>(&bytes[8], IS_BIG_ENDIAN)
                                              : LoadNumber<uint32_t>(&bytes[8], IS_BIG_ENDIAN);
    Require(preambleSize + headerSize <= fileSize && headerSize <= 0xffff,
            "'",
            path,
            "' is truncated in its header");
    ParseHeader(std::string(bytes.substr(preambleSize, headerSize)));

    m_fileSize = fileSize;
    m_entries = bytes.data() + preambleSize + headerSize;
    const uint64_t expectedDataSize =
        GetEntryCount() * (m_isComplex ? 2 : 1) * (m_isDoublePrecision ? 8 : 4);
    const uint64_t actualDataSize = fileSize - preambleSize - headerSize;
    Require(actualDataSize == expectedDataSize,
            GetDescription(),
            actualDataSize < expectedDataSize ? " is truncated" : " is too long",
            ": expected ",
            expectedDataSize,
            " bytes of data, found ",
            actualDataSize);
}

void
NpyArray::ParseHeader(const std::string& header)
{
    std::string dictionary = boost::erase_all_copy(header, " ");
    std::ranges::replace(dictionary, '"', '\'');

    const std::string type = ExtractDelimitedText(dictionary, "'descr':'", '\'');
    const std::string typeCode = type.empty() ? "" : type.substr(1);
    Require(typeCode == "f4" || typeCode == "f8" || typeCode == "c8" || typeCode == "c16",
            "'",
            m_path,
            "' has dtype '",
            type,
            "', but must be float32, float64, complex64 or complex128");
    m_isComplex = typeCode[0] == 'c';
    m_isDoublePrecision = typeCode == "f8" || typeCode == "c16";
    m_isByteSwapped = type[0] == (std::endian::native == std::endian::big ? '<' : '>');

    constexpr double MAX_ENTRY_COUNT = 1e12;
    const std::string shapeName = "the shape of '" + m_path + "'";
    double entryCount = 1;
    for (const std::string& axisLength :
         SplitList(shapeName, ExtractDelimitedText(dictionary, "'shape':(", ')')))
    {
        entryCount *= static_cast<double>(
            m_shape.emplace_back(ParseCount(shapeName, axisLength, MAX_ENTRY_COUNT)));
        RequireInRange("the number of entries of '" + m_path + "'", entryCount, 1, MAX_ENTRY_COUNT);
    }

    m_strides.resize(m_shape.size());
    if (dictionary.contains("'fortran_order':True"))
    {
        std::exclusive_scan(m_shape.begin(),
                            m_shape.end(),
                            m_strides.begin(),
                            int64_t{1},
                            std::multiplies());
    }
    else
    {
        std::exclusive_scan(m_shape.rbegin(),
                            m_shape.rend(),
                            m_strides.rbegin(),
                            int64_t{1},
                            std::multiplies());
    }
}

const std::vector<int64_t>&
NpyArray::GetShape() const
{
    return m_shape;
}

const std::vector<int64_t>&
NpyArray::GetStrides() const
{
    return m_strides;
}

int64_t
NpyArray::GetEntryCount() const
{
    return std::accumulate(m_shape.begin(), m_shape.end(), int64_t{1}, std::multiplies());
}

bool
NpyArray::IsComplex() const
{
    return m_isComplex;
}

std::complex<double>
NpyArray::GetEntry(int64_t offset) const
{
    const auto loadScalar = [this](int64_t index) -> double {
        return m_isDoublePrecision ? LoadNumber<double>(m_entries + 8 * index, m_isByteSwapped)
                                   : LoadNumber<float>(m_entries + 4 * index, m_isByteSwapped);
    };
    return m_isComplex ? std::complex(loadScalar(2 * offset), loadScalar(2 * offset + 1))
                       : loadScalar(offset);
}

void
NpyArray::ReleasePages() const
{
    madvise(const_cast<char*>(m_mapping.get()), m_fileSize, MADV_DONTNEED);
}

std::string
NpyArray::GetDescription() const
{
    std::string shape;
    for (const int64_t axisLength : m_shape)
    {
        shape += Concatenate(shape.empty() ? "" : " x ", axisLength);
    }
    return Concatenate("'", m_path, "' (", m_isComplex ? "complex, " : "real, ", shape, ")");
}

} // namespace ns3::fddmimo
