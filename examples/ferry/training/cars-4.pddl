(define (problem cars-4) (:domain ferry)
  (:objects c1 c2 c3 c4 - car l1 l2 l3 l4 - location)
  (:init (empty) (at-ferry l1) (at c1 l1) (at c2 l3) (at c3 l2) (at c4 l1))
  (:goal (and (at c1 l3) (at c2 l4) (at c3 l4) (at c4 l3))))
