#!/usr/bin/env bash
# The whole run on a machine with an NVIDIA GPU and nvcc, and no Rust: the self-tests of E4M3, E5M2
# and MXFP4, their bandwidth against the targets, and PyTorch's cast if it is installed.
# Arguments go to the self-tests. COMPILE replaces the compiler's command line.
# It runs to the end whatever fails, and then exits with 1 if anything did, or a target was missed.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# `-arch=native` would leave out Blackwell's FP4 and FP6 instructions.
architecture() {
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader |
        awk -F. 'NR == 1 { print "sm_" $1 $2 ($1 >= 10 ? "a" : "") }'
}

if [ -z "${COMPILE:-}" ]; then
    nvidia-smi --query-gpu=name,driver_version --format=csv
    nvcc --version | grep release
    COMPILE="nvcc -std=c++17 -O3 -arch=$(architecture)"
fi

status=0
for format in e4m3 e5m2 mxfp4; do
    echo "== $format"
    { $COMPILE "$here/../../../generated/self-test/${format}_self_test.cu" -o "$work/test" &&
        "$work/test" "$@"; } | tee "$work/$format" || status=1
done

echo "== Targets, for the default (portable) code"
options="$*"
report() {
    awk -v format="$1" -v kernel="$2" -v target="$3" -v options="$options" '$1 == "portable" && $2 == kernel {
        verdict = options == "--quick" ? "not judged" : $5 + 0 >= target ? "met" : "MISSED"
        printf "%s %s: %s of the copy; the target is %d%%: %s\n", format, kernel, $5, target, verdict
        exit verdict == "MISSED"
    }' "$work/$1" || status=1
}
report e4m3 encode 90
report e4m3 decode 90
report e5m2 encode 90
report e5m2 decode 90
report mxfp4 quantize 80

echo "== PyTorch"
if python3 -c 'import torch; assert torch.cuda.is_available()' 2>/dev/null; then
    python3 "$here/pytorch_cast.py" || status=1
else
    echo "not measured: python3 has no PyTorch that sees a GPU"
fi
exit $status
