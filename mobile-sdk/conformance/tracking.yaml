- name: a site, its plans and a tracked walk
  given: [tiled_hall, site, network]
  steps:
    - call: site
      with: &hall {venue: hall}
      gives:
        units: metres
        bounds: {left: 0, bottom: 0, right: 9, top: 9}
        floors:
          - {floor: "1", building: null, bounds: {left: 0, bottom: 0, right: 3, top: 6}}
          - {floor: "2", building: null}
    - {call: plans, with: *hall, gives: $plans}
    - {call: open}
    - {call: plans, with: *hall, gives: $plans}
    - {do: count_requests, with: {path: plans}, gives: 1}
    - {call: locate, with: {venue: hall, scan: $scan}, gives: $upstairs}
    - {call: track, with: {venue: hall, options: {cover_traffic: false}}}
    - {call: update, with: {scan: $scan, at: 10}, gives: $arriving_upstairs}
    - {call: update, with: {scan: $scan, at: 12}, gives: $upstairs}
    - {call: update, with: {scan: {other: -60}, at: 14}, fails: {kind: NothingHeard}}
    - {do: count_requests, with: {path: query}, gives: 2}
    - {call: update, with: {scan: $scan, at: 9}, fails: {kind: InvalidInput}}
    - {call: update, with: {scan: $scan_downstairs, at: 1000}, gives: $going_downstairs}
    - first_of: [{call: track, with: {venue: ../hall}}, {call: update, with: {scan: $scan}}]
      fails: {kind: InvalidInput, message: "a venue's name is"}

- name: following scans
  sdks: [kotlin, swift]
  given: [tiled_hall, site, network]
  steps:
    - &track {call: track, with: *hall}
    - {call: follow, with: {scans: [{other: -60}, $scan_downstairs, $scan]}, gives: [$arriving_upstairs]}
    - {do: count_requests, with: {path: query}, gives: 2}
    - {call: follow, with: {scans: [{other: 60}], is_endless: true}, fails: {kind: InvalidInput}}
    - {call: follow, with: {scans: [], is_endless: true, cancel_after: 0.1}, fails: {kind: Cancelled}}
    - {call: open}
    - *track
    - {call: follow, with: {scans: [$scan, $scan_downstairs, $scan]}, gives: [$arriving_upstairs, $upstairs]}
    - {do: disconnect}
    - {call: track, with: {venue: hall, within: 0.1}}
    - {call: follow, with: {scans: [$scan]}, gives: []}

- name: recording a survey
  steps:
    - {call: recorder}
    - {call: add, with: {scan: {a: -40}, at: 0}}
    - {call: mark, with: {x: 0, y: 1, floor: 2, building: east, at: 10}}
    - {call: add, with: {scan: {a: -50}, at: 12}}
    - {call: add, with: {scan: {a: -50}, at: 13}}
    - {call: add, with: {scan: {}, at: 14}}
    - {call: add, with: {scan: {b: -60.5}, at: 16}}
    - {call: mark, with: {x: 10, y: 3, floor: 2, building: east, at: 18}}
    - {call: end_walk}
    - {call: add, with: {scan: {a: -70}, at: 20}}
    - {call: mark, with: {x: 20, y: 3, floor: 2, building: east, at: 22}}
    - {call: add, with: {scan: {a: 70}, at: 23}, fails: {kind: InvalidInput}}
    - call: survey
      gives:
        scans: 2
        unplaced: 2
        repeated: 2
        table: |
          walk,scan,bssid,rssi,x,y,floor,building
          1,1,a,-50,2.5,1.5,2,east
          1,2,b,-60.5,7.5,2.5,2,east
