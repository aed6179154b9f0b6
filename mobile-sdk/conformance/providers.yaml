# A ride costs 1 with bikes and 2.38 with rail, and a hundredth for each minute that has begun.
# So this trip costs 1.12 + 2.58. Bikes take a tenth off a trip that includes rail.

- name: quotes
  given: [providers]
  steps:
    - call: quote
      with:
        legs: &trip
          - &ride {provider: bikes, plan: ride, minutes: 11.5, km: 2}
          - {provider: rail, plan: ride, minutes: 20, km: 2, depart: "2026-05-04T08:00:00Z"}
      gives: &price {total: 3.70, currency: USD, tax_to_add: false, seconds: 1890, metres: 4000, co2_grams: null, bundle_applied: null}
    - {call: quote, with: {legs: *trip, options: {scheme: bfv, flow: providers, bundle: null}}, gives: *price}
    - {call: quote, with: {legs: *trip, options: {scheme: bgv, flow: platform, bundle: null}}, gives: *price}
    - call: quote
      with: {legs: *trip, options: {scheme: ckks, flow: platform, bundle: bikes}}
      gives: {total: 3.33, bundle_applied: true}
    - {call: compare, with: {itineraries: [[*ride], *trip]}, gives: [{total: 1.12}, *price]}

    - {call: quote, with: {legs: []}, fails: {kind: InvalidInput}}
    - {call: quote, with: {legs: [{provider: bikes, plan: ride, minutes: -1}]}, fails: {kind: InvalidInput, message: minutes}}
    - {call: quote, with: {legs: [{provider: ferry, plan: ride}]}, fails: {kind: NotFound, message: ferry}}
    - {call: quote, with: {legs: [{provider: bikes, plan: fly, minutes: 1}]}, fails: {kind: Provider, provider: bikes, code: "*"}}

- name: invoices, reports, matching and pinned keys
  given: [providers]
  steps:
    - call: invoice
      with: &bill {legs: *trip, billing: bikes, account: a-1, reference: trip-1}
      gives: &receipt {total: 3.70, currency: USD, tax_to_add: false}
    - {call: invoice, with: {<<: *bill, legs: [*ride]}, fails: {kind: Provider, provider: bikes, code: conflict}}

    - {call: report, with: {measure: co2, usage: {bikes: 7}}}
    - {do: manage, with: {method: GET, path: /reports}, gives: [{total: 21}]}
    - {call: report, with: {measure: co2, usage: {bikes: -7}}, fails: {kind: InvalidInput, message: a usage is negative}}

    # The provider's cells are 200, 2 and 3, and its stops 1, 0 and 1.
    - {call: match, with: {provider: bikes, name: cells, vector: [255, 0, 1], options: {largest: 255}}, gives: 51003}
    - {call: match, with: {provider: bikes, name: stops, vector: [1, 1, 1]}, gives: 2}
    - {call: match, with: {provider: bikes, name: other, vector: [1, 1, 1]}, fails: {kind: Provider, provider: bikes}}
    - call: match
      with: {provider: bikes, name: cells, vector: [1, 1, 1], options: {largest: 7}}
      fails: {kind: InvalidInput, message: largest must be 1 or 255}

    - {call: pin_provider, with: {provider: rail, signing_key: $bikes_key}}
    - {call: invoice, with: *bill, fails: {kind: ProviderKey, provider: rail}}
    - {call: pin_provider, with: {provider: rail, signing_key: $rail_key}}
    - {call: invoice, with: *bill, gives: *receipt}
    - {call: pin_provider, with: {provider: rail, signing_key: xyz}, fails: {kind: InvalidInput, message: 64 hexadecimal}}

- name: a planner's itineraries
  given: [providers]
  steps:
    - call: compare_each
      with:
        itineraries:
          - [&walk {provider: "", mode: walk, minutes: 5, km: 0.4}, {<<: *ride, passengers: 3}]
          - [{<<: *ride, plan: fly}]
          - [{provider: ferry}]
          - [*walk]
          - [{provider: rail, vehicle_type: tram, minutes: 20}]
      gives:
        - {total: 3.36, seconds: 990, metres: 2400}
        - {kind: Provider, provider: bikes, code: unknown-plan}
        - {kind: NotFound}
        - {total: 0.0, currency: USD, seconds: 300, metres: 400, co2_grams: 0}
        - {total: 2.58}
    - call: compare_otp
      with:
        tables: &tables {feeds: {F: rail}, agencies: {"F:2": buses}, networks: {city: bikes}}
        response:
          data:
            planConnection:
              edges:
                - node:
                    legs:
                      - {mode: WALK, duration: 120, distance: 150}
                      - &train
                        mode: RAIL
                        distance: 9000
                        start: {scheduledTime: "2026-05-04T08:00:00+02:00", estimated: null}
                        end: {scheduledTime: "2026-05-04T06:20:00Z", estimated: null}
                        route: {gtfsId: "F:r1"}
                        agency: {gtfsId: "F:1"}
                      - mode: BICYCLE
                        rentedBike: true
                        duration: 690
                        distance: 2000
                        start: {scheduledTime: "2026-05-04T08:25:00.25+02:00"}
                        from: {vehicleRentalStation: {rentalNetwork: {networkId: city}}}
                - node: {legs: [{<<: *train, agency: {gtfsId: "F:2"}}]}
                - node: {legs: [{mode: CAR, rentedBike: false, rideHailingEstimate: null, duration: 600, distance: 8000}]}
      gives:
        - {total: 3.70, seconds: 2010, metres: 11150}
        - {kind: NotFound, message: buses}
        - {total: 0.0, seconds: 600, co2_grams: null}
    - call: compare_otp
      with: {tables: *tables, response: {legs: [{mode: BUS}]}}
      fails: {kind: InvalidInput, message: "route { gtfsId }"}

- name: an app that requires post-quantum keys of providers
  given: [providers, old_provider]
  steps:
    - {call: quote, with: {legs: *trip, require_post_quantum: true}, gives: *price}
    - call: quote
      with: {legs: [*ride, {provider: ferry, plan: ride}], require_post_quantum: true}
      fails: {kind: Provider, provider: ferry, code: outdated, message: no post-quantum key}
