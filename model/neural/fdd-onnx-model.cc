// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-onnx-model.h"

#include "ns3/fdd-require.h"

#include <algorithm>
#include <filesystem>

#ifdef FDD_MIMO_HAS_ONNX
#include <onnxruntime_cxx_api.h>
#endif

namespace ns3::fddmimo
{

#ifdef FDD_MIMO_HAS_ONNX

/// A loaded model.
struct OnnxModel::Session
{
    /// Runtime environment, which reports errors as exceptions
    Ort::Env environment{ORT_LOGGING_LEVEL_FATAL, "fdd-mimo"};
    Ort::Session session{nullptr}; ///< Inference session of the model
};

bool
OnnxModel::IsAvailable()
{
    return true;
}

OnnxModel::OnnxModel(const std::string& path)
    : m_path(path),
      m_session(std::make_unique<Session>())
{
    std::error_code error;
    const uint64_t fileSize = std::filesystem::file_size(path, error);
    Require(!error, "'", path, "' cannot be read: ", error.message());
    Require(fileSize <= 256 << 20,
            "'",
            path,
            "' has ",
            fileSize,
            " bytes, but the limit is 256 MiB");
    try
    {
        Ort::SessionOptions options;
        options.SetIntraOpNumThreads(1);
        const Ort::Session& session = m_session->session =
            Ort::Session(m_session->environment, path.c_str(), options);
        Require(session.GetInputCount() > 0 && session.GetOutputCount() > 0,
                "'",
                path,
                "' needs an input and an output");
        const auto checkType = [&](const Ort::TypeInfo& type, const char* role) {
            Require(type.GetONNXType() == ONNX_TYPE_TENSOR &&
                        type.GetTensorTypeAndShapeInfo().GetElementType() ==
                            ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,
                    "each ",
                    role,
                    " of '",
                    path,
                    "' must be a tensor of float32");
        };
        const Ort::AllocatorWithDefaultOptions allocator;
        for (size_t index = 0; index < session.GetInputCount(); ++index)
        {
            const Ort::TypeInfo type = session.GetInputTypeInfo(index);
            checkType(type, "input");
            m_inputNames.emplace_back(session.GetInputNameAllocated(index, allocator).get());
            m_inputShapes.push_back(type.GetTensorTypeAndShapeInfo().GetShape());
        }
        for (size_t index = 0; index < session.GetOutputCount(); ++index)
        {
            checkType(session.GetOutputTypeInfo(index), "output");
            m_outputNames.emplace_back(session.GetOutputNameAllocated(index, allocator).get());
        }
    }
    catch (const Ort::Exception& exception)
    {
        ThrowInvalidSetting("'",
                            path,
                            "' is corrupt, or is not a model that this ONNX Runtime can load: ",
                            exception.what());
    }
}

std::string
OnnxModel::GetMetadata(const std::string& key) const
{
    const Ort::AllocatorWithDefaultOptions allocator;
    const auto text =
        m_session->session.GetModelMetadata().LookupCustomMetadataMapAllocated(key.c_str(),
                                                                               allocator);
    return text ? text.get() : "";
}

std::vector<Tensor>
OnnxModel::Run(const std::vector<Tensor>& inputs) const
{
    const auto isSizeCompatible = [](int64_t declaredSize, int64_t actualSize) {
        return declaredSize < 0 || declaredSize == actualSize;
    };
    for (size_t index = 0; index < m_inputShapes.size(); ++index)
    {
        if (!m_inputShapes[index].empty() &&
            !std::ranges::equal(m_inputShapes[index], inputs.at(index).shape, isSizeCompatible))
        {
            ThrowInvalidSetting(index == 0 ? "the input" : Concatenate("input ", index + 1),
                                " of '",
                                m_path,
                                "' has the shape ",
                                DescribeShape(m_inputShapes[index]),
                                ", but ",
                                DescribeShape(inputs[index].shape),
                                " is expected");
        }
    }
    try
    {
        const auto memoryInfo = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
        std::vector<Ort::Value> inputValues;
        inputValues.reserve(inputs.size());
        for (const auto& [shape, values] : inputs)
        {
            // ONNX Runtime does not modify an input, so the const_cast is safe.
            inputValues.push_back(Ort::Value::CreateTensor<float>(memoryInfo,
                                                                  const_cast<float*>(values.data()),
                                                                  values.size(),
                                                                  shape.data(),
                                                                  shape.size()));
        }
        const auto getCStrings = [](const std::vector<std::string>& names) {
            std::vector<const char*> pointers(names.size());
            std::ranges::transform(names, pointers.begin(), [](const std::string& name) {
                return name.c_str();
            });
            return pointers;
        };
        std::vector<Tensor> outputs;
        for (const Ort::Value& output : m_session->session.Run(Ort::RunOptions{nullptr},
                                                               getCStrings(m_inputNames).data(),
                                                               inputValues.data(),
                                                               m_inputNames.size(),
                                                               getCStrings(m_outputNames).data(),
                                                               m_outputNames.size()))
        {
            const auto tensorInfo = output.GetTensorTypeAndShapeInfo();
            const auto* values = output.GetTensorData<float>();
            outputs.push_back(
                {tensorInfo.GetShape(), {values, values + tensorInfo.GetElementCount()}});
        }
        return outputs;
    }
    catch (const Ort::Exception& exception)
    {
        ThrowInvalidSetting("'",
                            m_path,
                            "' fails on an input of the expected shape ",
                            DescribeShape(inputs[0].shape),
                            ": ",
                            exception.what());
    }
}

#else

/// An empty placeholder for builds without ONNX Runtime.
struct OnnxModel::Session
{
};

bool
OnnxModel::IsAvailable()
{
    return false;
}

OnnxModel::OnnxModel(const std::string& path)
    : m_path(path)
{
    Run({});
}

std::string
OnnxModel::GetMetadata(const std::string& /*key*/) const
{
    return "";
}

std::vector<Tensor>
OnnxModel::Run(const std::vector<Tensor>& /*inputs*/) const
{
    ThrowInvalidSetting(
        "'",
        m_path,
        "' needs ONNX Runtime, and fdd-mimo was built without it. Run utils/install-onnx; or "
        "install conda-forge's onnxruntime-cpp (the CPU build) or Debian 13's "
        "libonnxruntime-dev, and configure ns-3 again with ONNXRUNTIME_DIR set to its prefix");
}

#endif

OnnxModel::~OnnxModel() = default;

const std::vector<std::vector<int64_t>>&
OnnxModel::GetInputShapes() const
{
    return m_inputShapes;
}

size_t
OnnxModel::GetOutputCount() const
{
    return m_outputNames.size();
}

} // namespace ns3::fddmimo
