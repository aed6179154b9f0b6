- name: fixes with and without stock
  given: [hall]
  steps:
    - {call: locate, with: &here {venue: hall, scan: $scan}, gives: $fix}
    - {call: stock, with: {venue: hall}, gives: 0}
    - {call: prepare, with: {venue: hall, fixes: 2, options: {batch: 3}}, gives: 2, progress: [[0, 2], [1, 2], [2, 2]]}
    - {call: locate, with: *here, gives: $stocked_fix}
    - {call: open}
    - {call: stock, with: {venue: hall}, gives: 1}
    - {call: prepare, with: {venue: hall, fixes: 2}, gives: 2, progress: [[1, 2], [2, 2]]}
    - {call: locate, with: {venue: hall, scan: $respelled_scan}, gives: $stocked_fix}

- name: tiled fixes
  given: [tiled_hall, network]
  steps:
    - {call: locate, with: {venue: hall, scan: $scan, without_post_quantum: true}, gives: $fix}
    - {do: bytes_to_links, gives: 0}
    - {call: locate, with: *here, gives: $fix}
    - {do: bytes_to_links, gives: 278}
    - {call: open}
    - {call: locate, with: *here, gives: $fix}
    - {do: count_requests, with: {path: ticket}, gives: 1}
    - {call: locate, with: {venue: hall, scan: {other: -60}}, fails: {kind: NothingHeard}}
    - {do: count_requests, with: {path: query}, gives: 4}
    - {call: locate, with: {venue: hall, scan: {other: -60}, options: {cover_traffic: false}}, fails: {kind: NothingHeard}}
    - {do: count_requests, with: {path: query}, gives: 4}

- name: fixes that cannot be made
  given: [hall]
  steps:
    - {call: locate, with: {venue: hall, scan: {other: -60}}, fails: {kind: NothingHeard}}
    - {call: locate, with: {venue: hall, scan: {other: 60}}, fails: {kind: InvalidInput, message: negative number of dBm}}
    - {call: locate, with: {venue: nowhere, scan: $scan}, fails: {kind: NotFound}}
    - {call: locate, with: {venue: ../hall, scan: $scan}, fails: {kind: InvalidInput, message: "a venue's name is"}}
    - {call: prepare, with: {venue: hall, fixes: -1}, fails: &size {kind: InvalidInput, message: a stock holds 0 to 1000}}
    - {call: prepare, with: {venue: hall, fixes: 1, options: {batch: 44}}, fails: *size}
    - {do: manage, with: {method: PUT, path: /venues/hall/quotas, body: {fixes_per_device: 0}}}
    - {call: locate, with: {venue: hall, scan: $scan}, fails: {kind: Quota, retry_after: "*"}}

- name: a very large venue needs stock
  given: [campus]
  steps:
    - {call: locate, with: {venue: campus, scan: $scan}, fails: {kind: StockRequired}}

- name: a BSSID matches with or without its leading zeros
  steps:
    - do: manage
      with:
        method: PUT
        path: /venues/hall
        body:
          neighbours: 1
          access_points: ["a4:2b:b0:00:1f:0c", "a4:2b:b0:0:2e:1"]
          reference_points:
            - {x: 4, y: 0, columns: [0], values: [15]}
            - {x: 36, y: 0, columns: [1], values: [15]}
    - {call: locate, with: {venue: hall, scan: {"a4:2b:b0:0:1f:c": -40}}, gives: {x: 4}}
    - {call: locate, with: {venue: hall, scan: {"a4:2b:b0:00:2e:01": -40}}, gives: {x: 36}}
    - {call: locate, with: {venue: hall, scan: {"a4:2b:b0:0:2e:1": -40}}, gives: {x: 36}}
