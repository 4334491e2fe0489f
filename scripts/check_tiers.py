"""Check src/ against docs/architecture.md: check_tiers.py BUILD_FOLDER

A module includes only modules in lower tiers, and each outside facility is used by one module.
Uses are read from the compiled objects, so neither a macro nor a namesake can mislead the check.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "src"

TIERS = [
    ["base"],
    ["json", "spirv", "gpu", "frame"],
    ["formats", "parallel"],
    ["scene", "bake"],
    ["dialect", "compare"],
    ["program"],
    ["preview", "sim"],
    ["job"],
    ["cli", "library"],
]
TIER_OF = {module: tier for tier, modules in enumerate(TIERS) for module in modules}

# The facility, who may use it, and its symbols.
FACILITIES = [
    ("cJSON", ["src/json"], r"cJSON_\w+"),
    ("shaderc", ["src/spirv"], r"shaderc_\w+"),
    ("Vulkan", ["src/gpu"], r"(vk|volk)[A-Z]\w+"),
    ("libpng", ["src/preview", "src/formats/voxels/png.c"], r"png_\w+"),
    ("zlib", ["src/base/gzip.c"], r"inflate\w*"),
    ("giflib", ["src/preview"], r"[ED]?Gif\w+"),
    ("libjpeg", ["src/formats/modules"], r"jpeg_\w+"),
    ("loading modules", ["src/base", "src/gpu"], r"dl(open|sym)"),
    (
        "the heap",
        ["src/base"],
        r"(m|c|re|aligned_)alloc|reallocarray|posix_memalign|free|strn?dup|v?asprintf|mmap|getline",
    ),
    (
        "files",
        ["src/base", "src/cli/console.c"],
        r"f?open(at|dir)?|creat|f?close|p?(read|write)v?|[fl]?stat(at|vfs)?|f?access(at)?"
        r"|(rename|unlink|mkdir|link|symlink|readlink)(at)?|remove|rmdir|readdir|f(data)?sync"
        r"|f?truncate|f?chmod|realpath|getcwd|mk[sd]temp|flock|fcntl|f?utimens(at)?",
    ),
    (
        "stdout and stderr",
        ["src/cli/console.c"],
        r"stdout|stderr|v?[fd]?printf|f?puts|f?putc|putchar|fwrite|perror",
    ),
    ("ending the process", ["src/cli"], r"exit|_[eE]xit"),
    ("the process's locale", [], r"setlocale"),
    ("the environment and signals", ["src/cli"], r"(set|put|unset)env|sigaction|signal"),
    ("cJSON's allocator", [], r"cJSON_InitHooks"),
]


def module_of(path: Path) -> str:
    return path.relative_to(SOURCE).parts[0]


def check_includes(path: Path) -> Iterator[str]:
    module = module_of(path)
    if module not in TIER_OF:
        yield f"{path}: the module {module} has no tier; add it to {Path(__file__).name}"
        return
    for number, line in enumerate(path.read_text().splitlines(), 1):
        found = re.match(r'\s*#\s*include\s*["<]([^/">]+)/', line)
        if not found or found[1] == module:
            continue
        if found[1] == ".." or TIER_OF.get(found[1], -1) >= TIER_OF[module]:
            yield f"{path}:{number}: {module} may include only lower tiers, not {found[1]}"


def symbols_used(object_file: Path) -> set[str]:
    """Without the decorations of large-file support and of _FORTIFY_SOURCE."""
    command = ["nm", "--undefined-only", "--format=just-symbols", str(object_file)]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return {re.sub(r"^__|(64)?(_chk|_2)?$", "", symbol) for symbol in listing.split()}


def check_symbols(path: Path, object_file: Path) -> Iterator[str]:
    place = path.relative_to(SOURCE.parent)
    for symbol in sorted(symbols_used(object_file)):
        for facility, owners, pattern in FACILITIES:
            if re.fullmatch(pattern, symbol) and not any(map(place.is_relative_to, owners)):
                yield f"{path}: {symbol}: leave {facility} to {owners[0] if owners else 'others'}"


def check_type_names(sources: list[Path]) -> Iterator[str]:
    """A type that a header defines is the only one of its name."""
    places: dict[str, list[Path]] = {}
    for path in sources:
        for name in re.findall(r"^typedef (?:struct|enum|union) (\w+) \{", path.read_text(), re.M):
            places.setdefault(name, []).append(path)
    for name, paths in places.items():
        if len(paths) > 1 and any(path.suffix == ".h" for path in paths):
            yield f"{name} has several meanings: {', '.join(map(str, paths))}"


def compiled_sources(build: Path) -> dict[Path, Path]:
    entries = json.loads((build / "compile_commands.json").read_text())
    return {(build / entry["file"]).resolve(): build / entry["output"] for entry in entries}


def main() -> None:
    objects = compiled_sources(Path(sys.argv[1]))
    sources = sorted(SOURCE.rglob("*.[ch]"))
    faults = list(check_type_names(sources))
    for path in sources:
        faults += check_includes(path)
        if path in objects:
            faults += check_symbols(path, objects[path])
        elif path.suffix == ".c":
            faults.append(f"{path}: is not built")
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(sources)} files keep to their tiers")


if __name__ == "__main__":
    main()
