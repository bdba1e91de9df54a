; Crates stand in piles on pallets. The goal says what some of them rest on, and leaves the others free. Untyped.
(define (domain yard)
  (:requirements :strips :equality :negative-preconditions)
  (:predicates (crate ?x) (pallet ?x) (rests ?x ?y) (bare ?x))
  (:action shift :parameters (?x ?from ?to)
    :precondition (and (crate ?x) (rests ?x ?from) (bare ?x) (bare ?to) (not (= ?x ?to)))
    :effect (and (rests ?x ?to) (bare ?from) (not (rests ?x ?from)) (not (bare ?to)))))
