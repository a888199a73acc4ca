// Files by plain path strings. Failures throw Error with the path and the system's reason.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/text.h"

namespace belay::compiler {

bool isRegularFile(const std::string& path);
std::optional<std::string> tryReadFile(const std::string& path);
std::string readFile(const std::string& path);
void writeFile(const std::string& path, std::string_view contents);
void writeStandardOutput(std::string_view contents);
void moveFile(const std::string& from, const std::string& to);
// One that only its owner can open. An existing one is left as it is.
void makePrivateFolder(const std::string& path);
void removeTree(const std::string& path);

// "a/b.c" has the folder "a", the name "b.c", the stem "b" and the extension ".c". The folder of "b.c" is ".".
std::string folderOf(std::string_view path);
std::string nameOf(std::string_view path);
std::string extensionOf(std::string_view path);
std::string withExtension(std::string_view path, std::string_view extension);

// The inputs of a rule for make in which each has an empty rule of its own.
Words filesInRule(std::string_view rule);

// Empty if the variable is not set.
std::string environmentVariable(const char* name);

// A new private folder, removed with everything in it when this ends.
class TemporaryFolder {
public:
    // Under $TMPDIR if `parent` is empty.
    explicit TemporaryFolder(const std::string& parent = "");
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() { removeTree(path_); }

    const std::string& path() const { return path_; }
    std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

private:
    std::string path_;
};

// Closes a file descriptor when it ends.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(other.number_) { other.number_ = -1; }
    Descriptor& operator=(Descriptor&& other) noexcept;
    ~Descriptor();

    int number() const { return number_; }
    bool isOpen() const { return number_ >= 0; }
    // False if the file system only now finds that it cannot keep what was written.
    bool close();
    // Nothing if reading fails.
    std::optional<std::string> readToEnd() const;

private:
    int number_;
};

}  // namespace belay::compiler
