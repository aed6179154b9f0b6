//! Runs between two threads, against plain ones.

use std::pin::pin;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::task::{Context, Poll, Waker};

use veilway_blocks::{Block, Prg};
use veilway_circuits::{Builder, Circuit, Wire};
use veilway_gmw::dealer::Plan;
use veilway_gmw::{Error, Peer, Role, run, transfer};

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Authenticated,
    Dealer,
    Transfer,
}

struct Line {
    to: Sender<Vec<u8>>,
    from: Receiver<Vec<u8>>,
    sent: Vec<usize>,
    /// The round in which it flips a bit.
    cheats_in: Option<usize>,
}

impl Peer for Line {
    type Error = Error;

    async fn exchange(&mut self, mut message: Vec<u8>) -> Result<Vec<u8>, Error> {
        if self.cheats_in == Some(self.sent.len()) {
            message[0] ^= 1;
        }
        self.sent.push(message.len());
        self.to.send(message).map_err(|_| Error::Malformed)?;
        self.from.recv().map_err(|_| Error::Malformed)
    }
}

/// A side's result, and the lengths of its messages.
type Outcome = (Result<Vec<bool>, Error>, Vec<usize>);

fn play(
    circuit: &Circuit,
    input: &[bool],
    source: Source,
    cheat: Option<(Role, usize)>,
) -> [Outcome; 2] {
    let inputs = <[_; 2]>::from(input.split_at(input.len() / 3));
    let plan = Plan {
        authenticated: source == Source::Authenticated,
        gates: circuit.and_gates(),
        inputs: inputs.map(<[bool]>::len),
    };
    let seeds = Vec::from_iter((0..plan.sequences().len() as u8).map(|at| [[at; 16], [!at; 16]]));
    let side = async |mut line: Line, role: Role| {
        let (own, seed) = (
            Vec::from_iter(seeds.iter().map(|pair| pair[role as usize])),
            [role as u8; 32],
        );
        let triples = match (source, role) {
            (Source::Transfer, _) => transfer::triples(&mut line, plan.gates, &seed)
                .await
                .unwrap(),
            (_, Role::Guest) => plan.guest(&own),
            (_, Role::Host) => {
                let mut triples = plan.host(&own, &plan.mask_corrections(&seeds)).unwrap();
                for piece in 0..plan.pieces() {
                    plan.correct(&mut triples, piece, &plan.corrections(&seeds, piece))
                        .unwrap();
                }
                triples
            }
        };
        (
            run(
                &mut line,
                role,
                circuit,
                triples,
                inputs[role as usize],
                &seed,
            )
            .await,
            line.sent,
        )
    };
    let ((to_guest, from_host), (to_host, from_guest)) = (channel(), channel());
    std::thread::scope(|scope| {
        let threads = [
            (Role::Host, to_guest, from_guest),
            (Role::Guest, to_host, from_host),
        ]
        .map(|(role, to, from)| {
            let cheats_in = cheat.filter(|cheat| cheat.0 == role).map(|cheat| cheat.1);
            let line = Line {
                to,
                from,
                sent: Vec::new(),
                cheats_in,
            };
            scope.spawn(move || {
                match pin!(side(line, role)).poll(&mut Context::from_waker(Waker::noop())) {
                    Poll::Ready(outcome) => outcome,
                    Poll::Pending => unreachable!("a line blocks"),
                }
            })
        });
        threads.map(|thread| thread.join().unwrap())
    })
}

fn bits(seed: u8, count: usize) -> Vec<bool> {
    Prg::new([seed; 16].into())
        .blocks(count)
        .into_iter()
        .map(Block::lsb)
        .collect()
}

fn random_circuit(seed: u8, gates: usize) -> Circuit {
    let mut builder = Builder::new();
    let mut wires = [builder.input_word(70), vec![Wire::FALSE, Wire::TRUE]].concat();
    for draw in Prg::new([seed; 16].into()).blocks(gates) {
        let bytes = draw.to_bytes();
        let [left, right] = [0, 1]
            .map(|at| wires[u32::from_le_bytes(bytes.as_chunks().0[at]) as usize % wires.len()]);
        wires.push(match bytes[8] % 4 {
            0 => builder.and(!left, right),
            1 => !builder.and(!left, !right),
            _ => builder.xor(left, !right),
        });
    }
    builder.finish(&wires)
}

#[test]
fn random_circuits_match_with_every_source() {
    // The last has two pieces of corrections, and three batches of OTs.
    for (seed, gates) in (0..).zip([0, 1, 130, 9_000, 30_000, 1_200_000]) {
        let (circuit, input) = (random_circuit(seed, gates), bits(seed, 70));
        for source in [Source::Authenticated, Source::Dealer, Source::Transfer] {
            for (outputs, _) in play(&circuit, &input, source, None) {
                assert_eq!(outputs.unwrap(), circuit.evaluate_plain(&input));
            }
        }
    }
}

#[test]
fn a_flipped_share_aborts_and_before_the_outputs_unless_it_is_one() {
    let (circuit, input) = (random_circuit(1, 300), bits(2, 70));
    let [(_, honest), _] = play(&circuit, &input, Source::Authenticated, None);
    // A run ends with a check, the outputs and another check. A check is two rounds.
    let outputs_round = honest.len() - 3;
    for (cheat, round) in [Role::Host, Role::Guest]
        .into_iter()
        .flat_map(|role| (0..honest.len()).map(move |round| (role, round)))
    {
        let (result, sent) = &play(
            &circuit,
            &input,
            Source::Authenticated,
            Some((cheat, round)),
        )[cheat.other() as usize];
        assert_eq!(*result, Err(Error::Cheated), "round {round}");
        assert_eq!(sent.len() > outputs_round, round >= outputs_round);
    }
}

#[test]
fn a_peer_that_only_echoes_is_caught() {
    let circuit = random_circuit(1, 300);
    let plan = Plan {
        authenticated: true,
        gates: circuit.and_gates(),
        inputs: [35; 2],
    };
    let ((to, from), input) = (channel(), bits(2, 35));
    let mut echo = Line {
        to,
        from,
        sent: Vec::new(),
        cheats_in: None,
    };
    let result = run(
        &mut echo,
        Role::Guest,
        &circuit,
        plan.guest(&[[1; 16]]),
        &input,
        &[2; 32],
    );
    assert_eq!(
        pin!(result).poll(&mut Context::from_waker(Waker::noop())),
        Poll::Ready(Err(Error::Cheated))
    );
}

#[test]
fn without_macs_a_layer_is_one_message_of_two_bits_a_gate() {
    let (circuit, input) = (random_circuit(3, 5_000), bits(4, 70));
    let layers = circuit
        .layers()
        .map(|layer| 2 * layer.ands.len().div_ceil(8))
        .filter(|&bytes| bytes > 0);
    let expected = Vec::from_iter(layers.chain([circuit.output_operands().len().div_ceil(8)]));
    assert_eq!(play(&circuit, &input, Source::Dealer, None)[0].1, expected);
}
