#!/bin/sh
# Fills corpus/ with real compiler output, so that the fuzzers start behind the magic numbers.
set -eu
cd "$(dirname "$0")"
mkdir -p corpus/bundle corpus/code_object corpus/depfile corpus/target

hip() {
    "${CLANG:-clang-22}" -x hip -nogpuinc -nogpulib -fhip-new-launch-api -O2 -c ../tests/it/bundle/sample.hip "$@"
}

for target in gfx90a:xnack- gfx1100 gfx12-generic; do
    hip --offload-arch=$target --offload-device-only --no-gpu-bundle-output -o "corpus/code_object/${target%:*}"
done
cp corpus/code_object/gfx1100 corpus/bundle/bare

out=corpus/bundle
hip --offload-arch=gfx906 --offload-device-only -o $out/plain
for version in 2 3; do
    (
        export COMPRESSED_BUNDLE_FORMAT_VERSION=$version
        hip --offload-arch=gfx906 --offload-device-only --offload-compress -o $out/v$version
    )
done
hip --offload-arch=gfx906 --offload-compress -o $out/elf.o
hip --offload-arch=gfx906 --offload-compress --target=x86_64-pc-windows-msvc -o $out/coff.obj
hip --offload-arch=gfx906 -fgpu-rdc --no-offload-new-driver -o $out/sections.o
hip --offload-arch=gfx906 -fgpu-rdc --offload-new-driver -o $out/containers.o
rm -f $out/archive.a
ar rc $out/archive.a $out/elf.o $out/v2
{ printf 'plain data'; cat $out/v3; } >$out/embedded

hip --offload-arch=gfx906 --offload-host-only -include stddef.h -MD -MF corpus/depfile/clang -o /dev/null
printf '%s\r\n' 'C:\out\a.o: C:\a\ b.hip \' '  c\#d.h e$$f.h' >corpus/depfile/escapes

echo 'gfx90a:sramecc+:xnack-' >corpus/target/settings
echo 'gfx110X-all;gfx10-3-generic, "GFX1250-strict" native gfx000' >corpus/target/list
echo 'amdgpu9.0a-amd-amdhsa--gfx90a:xnack+ amdgcn-amd-amdhsa-unknown-gfx942 amdgpu12-amd-amdhsa' >corpus/target/triples
echo '6.3.42131-fa1d' >corpus/target/version
