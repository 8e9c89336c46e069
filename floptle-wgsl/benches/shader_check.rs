//! Times the shader check beside naga's own parse and validation.
//!
//! Prints a row for each workload: its name, our milliseconds, the peer's, the peer, the target.

#[path = "../tests/check/generator/mod.rs"]
mod generator;

use std::hint::black_box;
use std::time::Instant;

use floptle_wgsl::check_wgsl;
use naga::valid::{Capabilities, ValidationFlags, Validator};

const ROUNDS: usize = 7;

fn naga_accepts(source: &str) -> bool {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
    naga::front::wgsl::parse_str(source).is_ok_and(|module| validator.validate(&module).is_ok())
}

fn we_accept(source: &str) -> bool {
    check_wgsl(source).is_ok()
}

type Job<'a> = (fn(&str) -> bool, &'a [String]);

/// The median milliseconds of each job, taken in turns so that both see the same machine.
fn race(jobs: [Job; 2]) -> [f64; 2] {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for ((accepts, sources), times) in jobs.iter().zip(&mut times) {
            let start = Instant::now();
            // A refusal would stop early, and look fast.
            assert!(sources.iter().all(|source| accepts(black_box(source))));
            times.push(start.elapsed().as_secs_f64() * 1000.0);
        }
    }
    times.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1)
}

/// Functions of ten lines, each of which calls the one before.
fn many_functions(lines: usize) -> String {
    let function = |n: usize| {
        format!(
            "fn g{}(x: f32, p: ptr<function, f32>) -> f32 {{
                var sum = g{n}(x * 0.5, p);
                for (var i = 0; i < 4; i++) {{
                    if x > 1.0 && sum < 8.0 {{ continue; }}
                    sum += sin(x + f32(i));
                }}
                let slope = dpdx(sum);
                *p = mix(*p, slope, 0.25);
                return sum;
            }}\n",
            n + 1
        )
    };
    let first = "fn g0(x: f32, p: ptr<function, f32>) -> f32 { return x; }\n".to_owned();
    (0..lines / 10).map(function).fold(first, |text, next| text + &next)
}

/// One loop with as many variables as exits: what makes a simple analysis quadratic. naga's own
/// parser is quadratic here.
fn one_function(lines: usize) -> String {
    let each =
        |text: &str| (0..lines / 4).map(|n| text.replace('#', &n.to_string())).collect::<String>();
    let body =
        each("if x > #.0 { v# += x; continue; }\nif v# > 1.0 { break; }\nv# = abs(v#) * 0.5;\n");
    format!("fn f(x: f32) {{\n{}loop {{\n{body}_ = dpdx(x);\n}}\n}}", each("var v# = x;\n"))
}

/// Each line needs the type of the one before.
fn one_chain(lines: usize) -> String {
    let line = |n: usize| format!("let a{} = a{n} * 0.5 + sin(a{n});\n", n + 1);
    format!("fn f(a0: f32) {{\n{}}}", (0..lines).map(line).collect::<String>())
}

fn main() {
    let generated = (0..).map(generator::shader).filter(|it| we_accept(it) && naga_accepts(it));
    let workloads = [
        ("200 small shaders", generated.take(200).collect()),
        ("20,000 lines in 2,000 functions", vec![many_functions(20_000)]),
        ("20,000 lines in one function", vec![one_function(20_000)]),
    ];
    for (name, sources) in &workloads {
        let [ours, naga] = race([(we_accept, sources), (naga_accepts, sources)]);
        println!("shader check, {name}\t{ours:.2}\t{naga:.2}\tnaga's parse and validation\t0.5");
    }
    let shapes = [many_functions, one_function, one_chain];
    for (name, shape) in ["many functions", "one function", "one chain"].into_iter().zip(shapes) {
        let (whole, parts) = ([shape(20_000)], vec![shape(2000); 10]);
        let [whole, parts] = race([(we_accept, &whole), (we_accept, &parts)]);
        println!(
            "shader check growth, 20,000 lines of {name}\t{whole:.2}\t{parts:.2}\tten modules of 2,000 lines\t0.5"
        );
    }
}
