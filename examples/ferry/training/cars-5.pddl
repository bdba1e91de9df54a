(define (problem cars-5) (:domain ferry)
  (:objects c1 c2 c3 c4 c5 - car l1 l2 l3 l4 - location)
  (:init (empty) (at-ferry l3) (at c1 l3) (at c2 l1) (at c3 l4) (at c4 l2) (at c5 l4))
  (:goal (and (at c1 l2) (at c2 l2) (at c3 l2) (at c4 l3) (at c5 l2))))
