- name: the defaults of each kind
  steps:
    - call: invite_meet
      with: {first_day: 2026-05-04, last_day: 2026-05-04, zone: Europe/Vienna}
      gives: {kind: meet, triples: authenticated, minutes: 15, area: null, limit: null, slots: $quarter_hours_from_8_to_22_in_vienna}
    - {call: choose, gives: {wait: 600, allow_semi_honest: false}}
    - {call: invite_contacts, gives: {kind: contacts, triples: null, limit: 4096, by_circuit: false, slots: []}}
    - call: invite_contacts
      with: {options: {by_circuit: true, limit: null, triples: dealer}}
      gives: {triples: dealer, limit: 1024, by_circuit: true}
    - {call: invite_match, with: {length: 3}, gives: {kind: match, triples: null, limit: 3, largest: 1}}

- name: slots when the clocks change
  steps:
    # At 2:00 they go forward, so 2:30 never comes, and stands for 3:30.
    - call: invite_meet
      with:
        first_day: 2026-03-28
        last_day: 2026-03-29
        zone: Europe/Vienna
        options: &hourly {hours: ["02:30", "05:00"], minutes: 60, area: null, triples: authenticated}
      gives: {slots: [2026-03-28T02:30:00+01:00, 2026-03-28T03:30:00+01:00, 2026-03-29T03:30:00+02:00]}
    # At 3:00 they go back, so 2:30 comes twice.
    - call: invite_meet
      with: {first_day: 2026-10-25, last_day: 2026-10-25, zone: Europe/Vienna, options: *hourly}
      gives: {slots: [2026-10-25T02:30:00+02:00, 2026-10-25T02:30:00+01:00, 2026-10-25T03:30:00+01:00]}
    - call: invite_meet
      with: {first_day: 2026-05-04, last_day: 2026-05-04, zone: Pacific/Chatham, options: {<<: *hourly, hours: ["23:00", "01:00"]}}
      gives: {slots: [2026-05-04T23:00:00+12:45, 2026-05-05T00:00:00+12:45]}
    - call: invite_meet
      with: {first_day: 2026-05-04, last_day: 2026-05-04, zone: "GMT-0330", options: *hourly}
      gives: {slots: [2026-05-04T02:30:00-03:30, 2026-05-04T03:30:00-03:30]}

- name: terms and inputs outside their limits
  steps:
    - call: invite_meet
      with: {first_day: 2026-05-04, last_day: 2026-05-03, zone: UTC}
      fails: &days {kind: InvalidInput, message: give 1 to 92 days in order}
    - {call: invite_meet, with: {first_day: 2026-01-01, last_day: 2026-04-03, zone: UTC}, fails: *days}
    - call: invite_meet
      with: {first_day: 2026-05-04, last_day: 2026-05-04, zone: UTC, options: {<<: *hourly, minutes: 0}}
      fails: {kind: InvalidInput, message: slots}
    - call: invite_contacts
      with: {options: {by_circuit: true, limit: 100, triples: authenticated}}
      fails: {kind: InvalidInput, message: a power of two}
    - {call: invite_match, with: {length: -1}, fails: {kind: InvalidInput, message: the length is negative}}
    - {call: invitation, with: {link: "veilway://join/AAAA"}, fails: {kind: InvalidInput}}
    - {call: traffic, gives: {round_trips: 0}}

    - {call: invite_meet, with: {first_day: 2026-05-04, last_day: 2026-05-04, zone: UTC}}
    - {call: nearest_meeting, with: {events: [], home: [0, 0]}, fails: &other {kind: InvalidInput, message: the invitation is for free slots}}
    - {call: product, with: {vector: [1]}, fails: *other}
    - {call: invite_contacts}
    - {call: common_numbers, with: {numbers: [020 7946 0000]}, fails: {kind: InvalidInput, message: E.164}}

- name: a guest who never comes
  steps:
    - {call: invite_match, with: {length: 1}}
    - {call: choose, with: {wait: 1}}
    - {call: product, with: {vector: [1]}, fails: {kind: PeerLeft}}
    - {call: product, with: {vector: [1]}, fails: {kind: InvalidInput, message: an invitation serves one run}}

- name: free slots
  steps:
    - call: invite_meet
      with: &monday {first_day: 2026-05-04, last_day: 2026-05-04, zone: Europe/Vienna, options: &morning {<<: *hourly, hours: ["08:00", "13:00"]}}
      keep: &link {link: link}
    - by: guest
      call: invitation
      with: {link: $link}
      gives:
        kind: meet
        minutes: 60
        slots: [&h8 2026-05-04T08:00:00+02:00, &h9 2026-05-04T09:00:00+02:00, &h10 2026-05-04T10:00:00+02:00, &h11 2026-05-04T11:00:00+02:00, &h12 2026-05-04T12:00:00+02:00]
    - together:
        - {call: free_slots, with: {events: [{start: *h8, end: *h9}]}, gives: [*h9, *h12]}
        - {by: guest, call: free_slots, with: {events: [{start: 2026-05-04T10:30:00+02:00, end: *h12}]}, gives: [*h9, *h12]}

- name: the nearest meeting
  steps:
    - call: invite_meet
      with: {<<: *monday, options: {<<: *morning, area: &vienna {south_west: [48.1, 16.2], north_east: [48.3, 16.5], km_per_hour: 30}}}
      keep: *link
    - &accept {by: guest, call: invitation, with: {link: $link}}
    - {by: guest, call: invitation, with: {link: $link}, gives: {area: *vienna}}
    # Their homes are far apart. Only at 11:00 are both free and at the opera, which the host has just left.
    - together:
        - call: nearest_meeting
          with: {home: [48.11, 16.21], events: [{start: *h8, end: *h11, place: &opera [48.202, 16.368]}, {start: *h12, end: &h13 2026-05-04T13:00:00+02:00, place: *opera}]}
          gives: &meeting {start: *h11, guest_near_next: true}
        - by: guest
          call: nearest_meeting
          with: {home: [48.21, 16.38], events: [{start: *h12, end: *h13, place: *opera}]}
          gives: *meeting
    - {call: invite_meet, with: {<<: *monday, options: {<<: *morning, area: *vienna}}, keep: *link}
    - *accept
    - together:
        - {call: nearest_meeting, with: {home: *opera, events: [{start: *h8, end: *h13}]}, gives: null}
        - {by: guest, call: nearest_meeting, with: {home: *opera, events: []}, gives: null}

- name: contacts, a product and a circuit
  steps:
    - {call: invite_contacts, with: {options: {by_circuit: false, limit: 4, triples: authenticated}}, keep: *link}
    - *accept
    - &contacts
      together:
        - {call: common_numbers, with: {numbers: ["+12125550100", "+442079460000"]}, gives: ["+12125550100"]}
        - {by: guest, call: common_numbers, with: {numbers: ["+12125550101", "+12125550100"]}, gives: ["+12125550100"]}
    - {by: guest, call: common_numbers, with: {numbers: []}, fails: {kind: NotFound}}

    - {call: invite_contacts, with: {options: {by_circuit: true, limit: 4, triples: ot}}, keep: *link}
    - *accept
    - {by: guest, call: common_numbers, with: {numbers: []}, fails: {kind: InvalidInput, message: semi-honest}}
    - {by: guest, call: choose, with: {allow_semi_honest: true}}
    - *contacts

    - {call: invite_match, with: {length: 3, options: {largest: 255}}, keep: *link}
    - *accept
    - together:
        - {call: product, with: {vector: [255, 0, 1]}, gives: 51003}
        - {by: guest, call: product, with: {vector: [200, 2, 3]}, gives: 51003}

    - {call: invite_circuit, with: {circuit: $and_of_12_bits}, keep: *link}
    - {<<: *accept, gives: {kind: circuit, triples: authenticated, sha256: $its_sha256}}
    - {call: outputs, with: {circuit: $and_of_12_bits, values: [0x1000]}, fails: {kind: InvalidInput, message: "[12] bits"}}
    - &circuit
      together:
        - {call: outputs, with: {circuit: $and_of_12_bits, values: [0xCF0]}, gives: [0x8A0]}
        - {by: guest, call: outputs, with: {circuit: $and_of_12_bits, values: [0xAAA]}, gives: [0x8A0]}

- name: one person's spellings, and no short codes
  steps:
    - call: normalise
      with:
        region: DE
        entries: ["11833", "3311", "*100#", "116117", "+49 3311", "491715550101", 030 23125001 privat, +43 660 5550101 (Mama)]
      gives:
        numbers: ["+436605550101", "+491715550101", "+493023125001"]
        skipped: ["11833", "3311", "*100#", "116117", "+49 3311"]
    - call: normalise
      with: {region: AR, entries: [+54 9 11 5555 0101, +54 11 5555 0101, 011 15 5555 0101]}
      gives: {numbers: ["+5491155550101"], skipped: []}
    - call: normalise
      with: {region: MX, entries: [+52 1 55 5555 0101, 55 5555 0101, 044 55 5555 0101]}
      gives: {numbers: ["+525555550101"], skipped: []}
    - call: normalise
      with:
        region: US
        entries: ["+1 202 555 0101, +1 202 555 0102", "555 555 1111; 555 0103", "tel:253-0000;ext=1;phone-context=+1-650"]
      gives: {numbers: ["+12025550101", "+12025550102", "+15555551111", "+16502530000"], skipped: [555 0103]}

    # Each side is given back its own form. The guest's German one is as release 1 read it.
    - {call: invite_contacts, with: {options: {by_circuit: false, limit: 8, triples: authenticated}}, keep: *link}
    - *accept
    - together:
        - call: common_numbers
          with: {numbers: ["+493311", "+491715550101", "+5491155550101"]}
          gives: ["+491715550101", "+5491155550101"]
        - by: guest
          call: common_numbers
          with: {numbers: ["+493311", "+541155550101", "+49491715550101"]}
          gives: ["+541155550101", "+49491715550101"]

- name: triples from a smartcard
  given: [card]
  steps:
    - {call: invite_circuit, with: {circuit: $and_of_12_bits, options: {triples: card}}, keep: *link}
    - {call: choose, with: {has_card: true}}
    - *accept
    - {by: guest, call: choose, with: {allow_semi_honest: true, trusted_cards: [$card_key]}}
    - *circuit

- name: a guest with an altered link
  steps:
    - {call: invite_match, with: {length: 1}, keep: *link}
    - {do: alter_secret, with: {link: $link}, keep: {link: .}}
    - *accept
    - together:
        - {call: product, with: {vector: [1]}, fails: &aborted {kind: Aborted, message: for another invitation}}
        - {by: guest, call: product, with: {vector: [1]}, fails: *aborted}

- name: an app that requires post-quantum keys of its peer
  steps:
    - {call: invite_match, with: {length: 1}, keep: *link}
    - &strict {by: guest, call: invitation, with: {link: $link, require_post_quantum: true}}
    - together:
        - {call: product, with: {vector: [1]}, gives: 1}
        - {by: guest, call: product, with: {vector: [1]}, gives: 1}

    # The host's hello stays at the relay after the host has given up.
    - {call: invite_match, with: {length: 1, without_post_quantum: true}, keep: *link}
    - {call: choose, with: {wait: 1}}
    - {call: product, with: {vector: [1]}, fails: {kind: PeerLeft}}
    - *strict
    - {by: guest, call: product, with: {vector: [1]}, fails: {kind: Aborted, message: the host offers no post-quantum key}}
