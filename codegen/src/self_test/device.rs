//! The self-test of CUDA and HIP, which holds the file twice: portable, and native.

use super::checksum;
use crate::backend::gpu;
use crate::program::integers;
use crate::template::{DEVICE_CHECKS, only_if};
use crate::unit::Unit;
use crate::variant::{Float, Operation, Variant};
use crate::{Kernel, ParameterKind, Part, Target};

/// The sources under test, and the program.
pub fn parts(unit: &Unit, target: Target) -> (String, String) {
    // The target's name starts those of the vendor's API.
    let (backend, runtime) = (target.backend(), target.name());
    let native_unit = Unit { prefix: format!("{}_native", unit.prefix), ..unit.clone() };
    let [portable, native] = [unit, &native_unit].map(|side| {
        let probes = [
            (side.block.is_none(), DEVICE_CHECKS.get("probes")),
            (has_integer_dot(side), DEVICE_CHECKS.get("dot_probe")),
        ];
        let probes =
            probes.iter().filter(|probe| probe.0).map(|probe| gpu::fill(side, probe.1, &[]));
        format!("{}\n{}", (backend.source)(side), probes.collect::<String>())
    });
    let sources = unit.fill(
        DEVICE_CHECKS.get("sides"),
        &[("portable", portable), ("native", native.trim_end().into())],
    );

    let kernels = (backend.kernels)(unit);
    let checks =
        DEVICE_CHECKS.get(if unit.block.is_some() { "device_blocks" } else { "device_elements" });
    let tensor_argument = only_if(unit.has_tensor_scale(), ", picofloat_bits(TENSOR_SCALE)");
    let in_checks = [("runtime", runtime.into()), ("tensor_argument", tensor_argument)];
    let values = [
        ("checks", gpu::fill(unit, checks, &in_checks)),
        ("runtime", runtime.into()),
        ("threads", kernels.first().map_or(0, |kernel| kernel.threads).to_string()),
        ("paths", paths(unit, &kernels).iter().map(|path| path.row(unit)).collect()),
        ("has_native", native_unit.fill("PICOFLOAT_${PREFIX}_IS_NATIVE", &[])),
        ("samples", checksum::constants(unit)),
    ];
    (sources, unit.fill(include_str!("../../templates/self_test/device.cuh"), &values))
}

/// A dot product in floats has no bits to compare: it is the compiler's arithmetic.
fn has_integer_dot(unit: &Unit) -> bool {
    unit.has(Part::Dot) && integers::product_unit(unit.format).is_some()
}

/// A row of the program's `PATHS`.
struct TestedKernel {
    name: String,
    encodes: bool,
    is_plain: bool,
    checksum: Option<u32>,
    /// Of the floats, and of the codes.
    widths: [u32; 2],
    arguments: String,
    items_per_group: u32,
}

fn paths(unit: &Unit, kernels: &[Kernel]) -> Vec<TestedKernel> {
    let variants = Variant::all(unit).into_iter().zip(kernels);
    let mut paths: Vec<TestedKernel> = variants
        .filter(|(variant, _)| {
            !matches!(variant.operation, Operation::TensorScale | Operation::Matvec)
        })
        .map(|(variant, kernel)| TestedKernel {
            name: kernel.operation.clone(),
            encodes: matches!(variant.operation, Operation::Encode | Operation::Quantize),
            is_plain: variant.float == Float::F32 && !variant.is_scaled && !variant.is_stochastic,
            checksum: Some(checksum::of(unit, variant)),
            widths: [variant.float.bits(), variant.stride(unit)],
            arguments: arguments(kernel),
            items_per_group: kernel.items_per_group,
        })
        .collect();
    let probe = |name: &str, encodes, is_plain, stride| TestedKernel {
        name: name.into(),
        encodes,
        is_plain,
        checksum: None,
        widths: [32, stride],
        arguments: "a.input, a.output, a.count".into(),
        items_per_group: 1024,
    };
    if unit.block.is_none() {
        let stride = unit.code_type().bits();
        paths.extend([probe("from_f32", true, true, stride), probe("to_f32", false, true, stride)]);
    }
    if has_integer_dot(unit) {
        paths.push(probe("dot_word", false, false, 32));
    }
    paths
}

fn arguments(kernel: &Kernel) -> String {
    let arguments =
        kernel.parameters.iter().map(|parameter| match (parameter.name, parameter.kind) {
            ("scales", _) => "a.scales",
            ("tensor_scale", _) => "a.tensor_scale",
            ("count", _) => "a.count",
            ("scale", _) => "SAMPLE_SCALE",
            (_, ParameterKind::Input) => "a.input",
            (_, ParameterKind::Value) => "SAMPLE_SEED",
            _ => "a.output",
        });
    arguments.collect::<Vec<_>>().join(", ")
}

impl TestedKernel {
    fn row(&self, unit: &Unit) -> String {
        let Self { name, encodes, is_plain, arguments, items_per_group, .. } = self;
        let (has_checksum, checksum) = (self.checksum.is_some(), self.checksum.unwrap_or(0));
        let [floats, codes] = self.widths;
        let [input, output] = if *encodes { [floats, codes] } else { [codes, floats] };
        let launches = ["", "_native"].map(|side| {
            let kernel = format!("{}{side}_{name}_kernel", unit.prefix);
            let blocks = format!("(a.count - 1) / {items_per_group} + 1");
            format!("        [](Arguments a) {{ LAUNCH({kernel}, {blocks}, {arguments}); }},\n")
        });
        format!(
            "    {{\"{name}\", {encodes}, {is_plain}, {input}, {output}, {has_checksum}, {checksum}u, {{\n{}    }}}},\n",
            launches.concat()
        )
    }
}
