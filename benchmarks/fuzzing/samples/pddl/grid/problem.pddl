(define (problem ring) (:domain grid)
  (:objects s a b c - node)
  (:init (source s) (line s a) (line a b) (line b a) (line b c) (line c c))
  (:goal (and (live b) (dark c) (forall (?n - node) (not (and (burnt ?n) (dark ?n)))))))
