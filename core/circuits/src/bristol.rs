//! Circuits in Bristol Fashion.

use crate::{Builder, Circuit, Wire};

const MAX_WIRES: usize = 1 << 25;

/// A circuit, with the widths of its input values and of its output values.
pub struct Bristol {
    /// The gates.
    pub circuit: Circuit,
    /// In bits.
    pub inputs: Vec<usize>,
    /// In bits.
    pub outputs: Vec<usize>,
}

impl Bristol {
    /// Reads a file's text. An error names the line and the fault.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut lines = (1..)
            .zip(text.trim_start_matches('\u{feff}').lines())
            .filter(|(_, line)| !line.trim().is_empty());
        let mut header = || {
            lines
                .next()
                .and_then(|(_, line)| numbers(line.split_whitespace()))
        };
        let widths = |line: Option<Vec<usize>>| {
            line.filter(|line| line.first() == Some(&(line.len().wrapping_sub(1))))
                .map(|line| line[1..].to_vec())
        };
        let (Some(&[gates, count]), Some(inputs), Some(outputs)) =
            (header().as_deref(), widths(header()), widths(header()))
        else {
            return Err(
                "the first three lines must count the gates and wires, the inputs and the outputs"
                    .into(),
            );
        };
        let [input_bits, output_bits] = [&inputs, &outputs].map(|widths| {
            widths
                .iter()
                .fold(0, |sum: usize, &width| sum.saturating_add(width))
        });
        // Every wire is an input or is set by some text, so the memory is in step with the file.
        if count > MAX_WIRES
            || input_bits > count.min(1 << 20)
            || output_bits > count
            || count > input_bits + text.len()
        {
            return Err(format!(
                "the counts disagree, or there are over {MAX_WIRES} wires or 2^20 input bits"
            ));
        }

        let (mut builder, mut read) = (Builder::new(), 0);
        let mut wires = Vec::from_iter(builder.input_word(input_bits).into_iter().map(Some));
        wires.resize(count, None);
        for (number, line) in lines {
            add_gate(&mut builder, &mut wires, line).ok_or_else(|| {
                format!("line {number} is no known gate on wires that have been set")
            })?;
            read += 1;
        }
        match wires[count - output_bits..]
            .iter()
            .copied()
            .collect::<Option<Vec<_>>>()
        {
            Some(ends) if read == gates => Ok(Self {
                circuit: builder.finish(&ends),
                inputs,
                outputs,
            }),
            _ => Err(format!(
                "it has {read} of its {gates} gates, or an output is never set"
            )),
        }
    }
}

fn numbers<'a>(words: impl Iterator<Item = &'a str>) -> Option<Vec<usize>> {
    words.map(|word| word.parse().ok()).collect()
}

fn add_gate(builder: &mut Builder, wires: &mut [Option<Wire>], line: &str) -> Option<()> {
    let mut words = line.split_whitespace();
    let (name, numbers) = (words.next_back()?.to_ascii_uppercase(), numbers(words)?);
    let (&[reads, writes], rest) = numbers.split_first_chunk()?;
    let (from, to) = rest
        .split_at_checked(reads)
        .filter(|(_, to)| to.len() == writes)?;
    let wire = |at: usize| *wires.get(from[at])?;
    let results = match (name.as_str(), reads, writes) {
        ("XOR", 2, 1) => vec![builder.xor(wire(0)?, wire(1)?)],
        ("INV" | "NOT", 1, 1) => vec![!wire(0)?],
        ("EQW", 1, 1) => vec![wire(0)?],
        ("EQ", 1, 1) if from[0] <= 1 => vec![Wire::constant(from[0] == 1)],
        ("AND" | "MAND", _, _) if reads == 2 * writes => (0..writes)
            .map(|at| Some(builder.and(wire(at)?, wire(writes + at)?)))
            .collect::<Option<_>>()?,
        _ => return None,
    };
    for (&at, result) in to.iter().zip(results) {
        *wires.get_mut(at)? = Some(result);
    }
    Some(())
}
